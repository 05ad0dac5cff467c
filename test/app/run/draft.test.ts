import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const modelUsage = {
  m: { inputTokens: 90, cacheCreationInputTokens: 10, cacheReadInputTokens: 40, outputTokens: 20, costUSD: 0.25 },
};

/** A stand-in for Claude Code, which answers a draft as told and never calls a hook. */
function withClaude(answer, whileDrafting = "") {
  const repo = scratchRepo({ "src/cart.js": "function add() {\n  return 1;\n}\n\nfunction total() {}\n" });
  const result = (fields) => `echo '${JSON.stringify({ type: "result", modelUsage, ...fields })}'`;
  const claude = `#!/bin/sh
case "$*" in
  *--json-schema*) cat >> "$CUES/drafts"; ${whileDrafting}\n${result(answer)} ;;
  *) sed -i.bak 's/return 1/return 2/' src/cart.js; rm src/cart.js.bak; ${result({ result: "Done" })} ;;
esac\n`;
  repo.write({ "bin/claude": claude, "cues/drafts": "" }, repo.sandbox);
  const run = (...flags) => repo.ambit("run", "Add two", "--agent", "claude", ...flags);
  return { repo, run, drafts: () => repo.read("drafts", repo.cues).split("Draft the scope").slice(1) };
}

const scoped = (write) => ({ structured_output: { write, share: [], read: [] } });

test("a draft is made once, given the live claims; it is kept through a dry run and a refusal, and its cost is counted", async () => {
  const { repo, run, drafts } = withClaude(scoped(["src/cart.js#add"]));
  const holder = await repo.claim("Rewrite the cart", ["-w", "src"]);
  expect(await run("--dry-run")).toMatchObject({
    code: 0,
    scope: [{ pattern: "src/cart.js", symbols: ["add"] }],
    blockers: [{ task: { id: holder.id } }],
  });
  const refused = await run();
  expect(refused.code).toBe(10);
  expect(refused.options.find(({ name }) => name === "wait").command).toContain("-w 'src/cart.js#add'");

  await repo.ambit("release", holder.id);
  const landed = await run("--wait");
  expect(drafts()).toEqual([expect.stringMatching(/Add two.*src\/\*\*: "Rewrite the cart"/s)]);
  const spent = { turns: 2, inputTokens: 200, cachedTokens: 80, outputTokens: 40, costUsd: 0.5, turnsWithoutCost: 0 };
  expect(landed).toMatchObject({
    outcome: "landed",
    task: { spent },
    notes: [expect.stringContaining("never called the write guard")],
  });
  expect((await repo.ambit("status")).totals).toEqual({ ...spent, refusedRuns: 1 });
  expect((await repo.start(["show", landed.task.id], { json: false }).done).stdout).toMatch(
    /\$0\.5000.*1 run refused before starting/s,
  );

  await run("--dry-run");
  expect(drafts()).toHaveLength(2);
});

test.each([
  ["is prose", { result: "I would change the cart." }, "", /I would change the cart/],
  ["is empty", scoped([]), "", /No scope/],
  ["claims everything", scoped(["**"]), "", /whole repository/],
  ["is outside the repository", scoped(["../x"]), "", /\.\.\/x/],
  ["names a protected path", scoped(["ambit.toml"]), "", /protected/],
  ["wrote a file", scoped(["src/cart.js"]), "touch oops", /changed oops/],
])("a draft that %s is an error, and nothing is claimed", async (_, answer, whileDrafting, message) => {
  const { repo, run } = withClaude(answer, whileDrafting);
  expect(await run()).toMatchObject({ code: 2, error: { code: "bad-draft", message: expect.stringMatching(message) } });
  expect((await repo.ambit("status")).tasks).toEqual([]);
});

test("an API error is exit 13 with its cause, though the CLI exits 0", async () => {
  const { run } = withClaude({ is_error: true, result: "API Error: 529 overloaded" });
  expect(await run()).toMatchObject({ code: 13, message: expect.stringContaining("529 overloaded") });
});

test("a plan may leave a scope out, and neither a dry run nor a second run pays for another draft", async () => {
  const { repo, drafts } = withClaude(scoped(["src/cart.js#add"]));
  repo.write({ "plan.toml": '[[tasks]]\nintent = "Add two"\n' }, repo.cues);
  const plan = (...flags) => repo.ambit("plan", `${repo.cues}/plan.toml`, "--agent", "claude", ...flags);
  expect((await plan("--dry-run")).steps).toMatchObject([{ scope: [{ symbols: ["add"] }] }]);
  expect((await plan()).results).toMatchObject([{ outcome: "landed" }]);
  expect((await plan()).results).toMatchObject([{ outcome: "landed", skipped: true }]);
  expect(drafts()).toHaveLength(1);
});

test("a task that stacks after another drafts its scope on that task's proposal", async () => {
  const { repo, run } = withClaude(scoped(["src/tax.js#rate"]), 'cp src/tax.js "$CUES/seen"');
  const tax = "class Tax {\n  rate() {}\n}\n";
  await repo.claim("Add tax", ["--name", "tax", "-w", "src/tax.js", "--land", "review"], { "src/tax.js": tax });
  await repo.ambit("propose", "tax");
  const { task } = await run("--after", "tax", "--stack");
  expect(task.scope).toMatchObject([{ pattern: "src/tax.js", symbols: ["Tax.rate"] }]);
  expect(repo.read("seen", repo.cues)).toBe(tax);
});
