import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { connect } from "../../src/store/sqlite.js";
import { cli, scratchRepo } from "../support/repo.js";

const files = { "src/a.ts": "a\n" };
const text = (repo, args, env = {}) => repo.start(args, { json: false, env }).done;

function inStore(repo, statements) {
  const connection = connect(join(repo.root, ".git/ambit/store.sqlite"), 5000);
  connection.exec(statements);
  connection.close();
}

test("status, show, diff, log and who tell what a task holds and has done, and renew nothing", async () => {
  const repo = scratchRepo(files);
  const task = await repo.claim("Add retries", ["-w", "src"], { "src/a.ts": "b\r\n", stray: "1\n" });
  const { id } = task;
  expect(task).toMatchObject({ intent: "Add retries", phase: "working", holder: "tester", target: "main" });
  expect((await text(repo, ["status"])).stdout).toMatch(
    new RegExp(`${id} +working +add-retries: Add retries.*write src`, "s"),
  );
  expect((await text(repo, ["show", id.slice(0, 5)])).stdout).toContain(task.workspace);
  expect((await text(repo, ["log", id])).stdout).toMatch(/"Add retries" asked for src\/\*\*\n.*granted\n/);
  expect((await text(repo, ["who", "src/new.ts", "docs"])).stdout).toBe(
    `src/new.ts\n  ${id}  write  add-retries: "Add retries" (tester; working; on main)\n\ndocs\n  free\n`,
  );
  const { stdout, stderr } = await text(repo, ["diff", id]);
  expect(stderr).toBe("Undeclared: stray\n");
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: repo.root, env: repo.env, input: stdout });
  expect([repo.read("src/a.ts"), repo.read("stray")]).toEqual(["b\r\n", "1\n"]);
  expect((await repo.ambit("status")).tasks).toMatchObject([task]);
});

test("doctor finds damaged views and rebuilds them, leases included", async () => {
  const repo = scratchRepo(files);
  const [one, two] = [await repo.claim("One", ["-w", "src"]), await repo.claim("Two", ["-w", "docs"])];
  expect((await repo.ambit("doctor")).code).toBe(0);
  inStore(repo, `delete from claims; delete from leases; update tasks set doc = '{' where id = '${two.id}'`);

  const unreadable = await repo.ambit("status");
  expect(unreadable).toMatchObject({ code: 2, error: { hints: [expect.stringContaining("doctor --rebuild")] } });
  const { code, findings } = await repo.ambit("doctor");
  const journal = findings.find(({ name }) => name === "journal");
  expect([code, journal.status, journal.detail]).toEqual([2, "problem", expect.stringContaining(`tasks: ${two.id}`)]);
  expect((await repo.ambit("doctor", "--rebuild")).code).toBe(0);
  expect((await repo.ambit("doctor")).code).toBe(0);
  const { blockers } = await repo.ambit("claim", "Three", "-w", "src", "-w", "docs");
  expect(blockers).toMatchObject([one, two].map(({ id }) => ({ task: { id, leaseExpiresAt: expect.any(String) } })));
});

test("a store from a newer Ambit, or a ruined one, is refused and left as it is", async () => {
  const repo = scratchRepo(files, { newProcesses: true });
  await repo.ambit("status");
  inStore(repo, "update format set version = version + 1");
  const before = repo.read(".git/ambit/store.sqlite");
  expect(await repo.ambit("claim", "One", "-w", "src")).toMatchObject({ code: 2, error: { code: "newer-store" } });
  expect(repo.read(".git/ambit/store.sqlite")).toBe(before);
  repo.write({ ".git/ambit/store.sqlite": "Not a database. ".repeat(100) });
  expect(await repo.ambit("status")).toMatchObject({ code: 2, error: { code: "bad-store" } });
});

test("colour is used only when wanted, and other people's text cannot steer the terminal", async () => {
  const repo = scratchRepo(files);
  await repo.claim("Clear \x1b[2J the screen", ["-w", "src"]);
  expect((await text(repo, ["status"], { FORCE_COLOR: "1" })).stdout).toContain("\x1b[1m");
  for (const env of [{}, { FORCE_COLOR: "1", NO_COLOR: "1" }])
    expect((await text(repo, ["status"], env)).stdout).not.toContain("\x1b");
});

test("with --json, stdout is one object, whatever the agent prints and for help too", async () => {
  const repo = scratchRepo(files);
  const run = await repo.run("Noisy", ["-w", "src"], "echo {} | tee src/a.ts", { env: { FORCE_COLOR: "1" } }).done;
  expect(run.stdout).toMatch(/^\{"outcome":"landed".*\}\n$/);
  expect(run.stderr).toContain("{}\n");
  expect(await repo.ambit("run", "--help")).toMatchObject({ code: 0, message: expect.stringContaining("Examples:") });
  expect(await repo.ambit("--version")).toMatchObject({ code: 0, outcome: "ok" });
});

test("the library gives refusals as results, throws on bad input, and can be aborted", async () => {
  const repo = scratchRepo(files);
  const script = `
    import { writeFileSync } from "node:fs";
    import { AmbitError, openAmbit } from "${pathToFileURL(join(cli, "../index.js"))}";
    const ambit = await openAmbit({ cwd: ${JSON.stringify(repo.root)} });
    const { task } = await ambit.claim({ intent: "One", write: ["src"] });
    const refused = await ambit.claim({ intent: "Two", write: ["src"] });
    const waiter = ambit.run({ intent: "Three", write: ["src"], wait: true, command: ["cp", "src/a.ts", "src/b.ts"] });
    writeFileSync(task.workspace + "/src/a.ts", "one");
    const landed = [await ambit.land({ tasks: [task.id] }), await waiter];
    const bad = await ambit.claim({ intent: "Four" }).catch((error) => error instanceof AmbitError && error.code);
    const controller = new AbortController();
    const aborted = await ambit.run(
      { intent: "Five", write: ["src"], command: ["sh", "-c", "echo up; await-cue never"] },
      { signal: controller.signal, onProgress: ({ kind }) => kind === "output" && controller.abort() },
    );
    await ambit.close();
    console.log(JSON.stringify([bad, ...[refused, ...landed, aborted].map(({ outcome }) => outcome)]));`;
  repo.write({ "use.mjs": script }, repo.cues);
  const said = JSON.parse(repo.sh("node use.mjs", repo.cues));
  expect(said).toEqual(["no-scope", "not-granted", "landed", "landed", "agent-failed"]);
  expect(repo.read("src/b.ts")).toBe("one");
});
