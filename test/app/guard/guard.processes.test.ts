import { spawnSync } from "node:child_process";
import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, scratchRepo } from "../../support/repo.js";

const cart = "export function add() {\n  return 1;\n}\n\nexport function total() {\n  return 2;\n}\n";
const files = { "src/a.txt": "a\n", "docs/b.txt": "b\n", "cart.js": cart, ".gitignore": "build/\n" };

const write = (file_path, content = "x\n") => ({ tool_name: "Write", tool_input: { file_path, content } });
const edit = (file_path, old_string, new_string) => ({
  tool_name: "Edit",
  tool_input: { file_path, old_string, new_string },
});
const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });

/** Calls the hook as a CLI would. */
function hookOf(repo, { task, session = "one", agent = "claude" }) {
  return (fields, hook_event_name = "PreToolUse") => {
    const cwd = task?.workspace ?? repo.root;
    const env = { ...repo.env, ...(task && { AMBIT_TASK: task.id, AMBIT_WORKSPACE: cwd }) };
    const input =
      typeof fields === "string" ? fields : JSON.stringify({ session_id: session, cwd, hook_event_name, ...fields });
    const { status, stdout, stderr } = spawnSync(process.execPath, [cli, "hook", agent], {
      cwd,
      env,
      input,
      encoding: "utf8",
    });
    const { hookSpecificOutput: said, reason } = JSON.parse(stdout || "{}");
    return { status, stderr, deny: said?.permissionDecisionReason, context: said?.additionalContext, reason };
  };
}

const allowed = { status: 0, deny: undefined };

async function guarded(flags, agent = "claude", options = {}) {
  const repo = scratchRepo(files, options);
  const task = await repo.claim("Mine", flags);
  return { repo, task, hook: hookOf(repo, { task, agent }) };
}

test("an edit inside the claim is allowed, and one outside is denied with the holder's intent and a widening that works", async () => {
  const { repo, task, hook } = await guarded(["-w", "src"]);
  const other = await repo.claim("Rewrite the docs", ["-w", "docs"]);
  for (const path of ["src/new/c.txt", join(task.workspace, "src/a.txt"), "CHANGELOG.md", "build/out.js"])
    expect(hook(write(path))).toMatchObject(allowed);
  expect(hook(write("docs/b.txt")).deny).toMatch(new RegExp(`${other.id} is writing docs/b.txt: "Rewrite the docs"`));
  expect(hook(write("ambit.toml")).deny).toContain("only a person");

  repo.sh(/ambit widen .*/.exec(hook(write("it's free.txt")).deny)[0]);
  expect(hook(write("it's free.txt"))).toMatchObject(allowed);
  await repo.ambit("narrow", task.id, "src/a.txt");
  expect(hook(write("src/a.txt")).deny).toContain("outside the claim");
});

test("an edit that is allowed by path needs no store, and any other fails closed without one", async () => {
  const { repo, hook } = await guarded(["-w", "src"], "claude", { newProcesses: true });
  hook({}, "SessionStart");
  renameSync(join(repo.root, ".git/ambit/store.sqlite"), join(repo.cues, "store"));
  repo.write({ ".git/ambit/store.sqlite": "damaged ".repeat(100) });
  expect(hook(write("src/a.txt"))).toMatchObject(allowed);
  for (const input of [write("docs/b.txt"), "not JSON", { tool_name: "Write", tool_input: {} }]) {
    expect(hook(input)).toMatchObject({ status: 2, stderr: expect.stringContaining("could not decide") });
  }
});

test("it follows symbolic links, dangling ones and `..` after one too, and keeps the agent out of the checkout and .git", async () => {
  const { repo, task, hook } = await guarded(["-w", "src", "-w", "**/.g*"]);
  symlinkSync("../docs", join(task.workspace, "src/dir"));
  symlinkSync("../docs/new.txt", join(task.workspace, "src/dangling"));
  symlinkSync(repo.root, join(task.workspace, "src/checkout"));
  hook({}, "SessionStart");
  expect(hook(write("src/dir/b.txt")).deny).toContain("docs/b.txt is outside the claim");
  expect(hook(write("src/dangling")).deny).toContain("docs/new.txt is outside the claim");
  expect(hook(write("src/dir/../c.txt")).deny).toContain(": c.txt is outside the claim");
  expect(hook(write("src/checkout/src/a.txt")).deny).toContain(`Edit ${task.workspace}/src/a.txt instead`);
  for (const path of [".git", join(repo.cues, "elsewhere")])
    expect(hook(write(path)).deny).toContain("outside your workspace");
});

test("every path of a patch is read, also where it is sent through the shell", async () => {
  const { hook } = await guarded(["-w", "src"], "codex");
  const patch =
    "*** Begin Patch\n*** Add File: src/c.txt\n+c\n*** Update File: src/a.txt\n*** Move to: moved.txt\n@@\n-a\n+b\n*** Delete File: docs/b.txt\n*** End Patch\n";
  for (const call of [
    { tool_name: "apply_patch", tool_input: { command: patch } },
    bash(`apply_patch <<'EOF'\n${patch}EOF\n`),
  ]) {
    expect(hook(call).deny).toContain("moved.txt, docs/b.txt is outside");
  }
});

test("symbol claims are judged from the edit", async () => {
  const { hook } = await guarded(["-w", "cart.js#add"]);
  expect(hook(edit("cart.js", "return 1", "return 3"))).toMatchObject(allowed);
  expect(hook(write("cart.js", `import a from "a";\n\n${cart}\nfunction helper() {}\n`))).toMatchObject(allowed);
  expect(hook(edit("cart.js", "return 2", "return 3")).deny).toMatch(/cart.js#total is outside.*-w 'cart.js#total'/s);
  expect(hook(edit("cart.js", "return 1;", "return (")).deny).toContain("parsing");
});

test("the holder hears once, at its next call, who asked and what was handed over", async () => {
  const { repo, task, hook } = await guarded(["-w", "src"]);
  expect(hook(write("src/a.txt")).context).toBeUndefined();
  await repo.ambit("claim", "Fix a typo", "-w", "src/a.txt");
  await repo.ambit("claim", "Add a greeting", "-w", "src/a.txt", "--hand-over");
  expect(hook(bash("ls")).context).toMatch(/asked for src\/a.txt: "Fix a typo".*handed this over.*Add a greeting/s);
  expect(hook(write("src/a.txt")).context).toBeUndefined();
  expect((await repo.ambit("show", task.id)).handedOver).toMatchObject([{ given: true }]);
});

test("self-started sessions are bound to what they claim, keep to their own workspace, and are reminded to land", async () => {
  const repo = scratchRepo(files);
  const [one, two] = ["one", "two"].map((session) => hookOf(repo, { session }));
  const claim = (hook, command) => {
    expect(hook(bash(command))).toMatchObject(allowed);
    const tool_response = { stdout: repo.sh(`${command} || true`) };
    hook({ ...bash(command), tool_response }, "PostToolUse");
    return JSON.parse(tool_response.stdout).task;
  };
  expect(one({}, "SessionStart").context).toContain("ambit claim");
  expect(one(write("src/a.txt")).deny).toContain("you have claimed nothing");
  expect(one(write(join(repo.cues, "notes.txt")))).toMatchObject(allowed);

  const task = claim(one, "ambit claim Mine -w src --json");
  expect(claim(two, "ambit claim Theirs -w src --json")).toBeUndefined();
  const file = join(task.workspace, "src/a.txt");
  expect(one(write("src/a.txt")).deny).toContain(`Edit ${file} instead`);
  expect(one(write(file))).toMatchObject(allowed);
  expect(two(write(file)).deny).toContain("you have claimed nothing");

  repo.write({ "src/a.txt": "changed\n" }, task.workspace);
  expect(one({}, "Stop").reason).toContain(`ambit land ${task.id}`);
  expect(Date.parse((await repo.task(task.id)).leaseExpiresAt)).toBeGreaterThan(Date.parse(task.leaseExpiresAt));
  expect(one({ stop_hook_active: true }, "Stop").reason).toBeUndefined();
  await repo.ambit("land", task.id);
  expect(one({}, "Stop").reason).toBeUndefined();
  expect(one(write(file)).deny).toContain("you have claimed nothing");
});

test("a session's shell may not run what only a person may, even where the guard cannot read the command", async () => {
  const repo = scratchRepo(files);
  const task = await repo.claim("Stray", ["-w", "src"], { "docs/b.txt": "stray\n" });
  await repo.ambit("land", task.id);
  for (const command of [
    `ambit allow ${task.id}`,
    "cd x && env -u AMBIT_TASK npx ambit-cli --json trim",
    "ambit cards close K-1",
  ]) {
    expect(hookOf(repo, {})(bash(command)).deny).toContain("Only a person");
  }
  repo.write(
    {
      "claude.cjs": `const { execSync } = require("node:child_process");
        execSync("ambit hook claude", { input: JSON.stringify({ session_id: "s", cwd: process.cwd(), hook_event_name: "SessionStart" }) });
        console.log(execSync("verb=allow; ambit $verb ${task.id} --json || true").toString());`,
    },
    repo.cues,
  );
  expect(JSON.parse(repo.sh('node "$CUES/claude.cjs"')).outcome).toBe("scope-violation");
  expect((await repo.ambit("allow", task.id)).outcome).toBe("landed");
});

test("a task that has lent a file may not edit it while the borrower is at work on it", async () => {
  const { repo, task, hook } = await guarded(["-w", "src", "--land", "review"]);
  repo.write({ "src/a.txt": "mine\n" }, task.workspace);
  await repo.ambit("propose", task.id);
  const child = await repo.claim("Build on it", ["-w", "src/a.txt", "--stack", "--land", "review"]);
  expect(hook(write("src/other.txt"))).toMatchObject(allowed);
  expect(hook(write("src/a.txt")).deny).toContain(`together with ${child.id}, "Build on it", which is at work`);
  expect(hookOf(repo, { task: child })(write("src/a.txt"))).toMatchObject(allowed);

  repo.write({ "src/a.txt": "mine\ntheirs\n" }, child.workspace);
  await repo.ambit("propose", child.id);
  expect(hook(write("src/a.txt"))).toMatchObject(allowed);
});

test("a file that a lender has changed is not called free", async () => {
  const repo = scratchRepo(files);
  const lender = await repo.claim("Lender", ["-w", "src", "--land", "review"], { "src/a.txt": "mine\n" });
  await repo.ambit("propose", lender.id);
  const task = await repo.claim("Borrower", ["-w", "src/c.txt", "--stack"]);
  const hook = hookOf(repo, { task });
  expect(hook(write("src/a.txt")).deny).toMatch(new RegExp(`${lender.id} is writing src/a.txt.*--wait`, "s"));
  expect(hook(write("src/d.txt")).deny).toContain("It is free");
});
