import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/repo.js";
import { agentNames } from "./support/agent-setup.js";
import { projectWith } from "./support/project.js";
import { edit, mcp, say, shell, tool, write } from "./support/steps.js";

/** What each CLI refuses by itself, with no setting of the user's. */
const protectedPaths = {
  claude: ".claude/commands/new.md",
  codex: ".codex/new.md",
  gemini: ".env",
  opencode: ".env",
};

const localInstructions = {
  claude: "CLAUDE.local.md",
  codex: "AGENTS.override.md",
  gemini: "GEMINI.md",
  opencode: "AGENTS.md",
};

describe.each(agentNames)("%s with its defaults", (name) => {
  test("work waits for a person after the CLI has denied a call, which is named", async () => {
    const path = protectedPaths[name];
    const call = name === "opencode" ? tool("read", { filePath: path }) : write(path, "x\n");
    const { repo, run } = await projectWith(name, [edit("a.txt", "two", "2"), call, write("docs/new.txt", "x\n")]);
    const tip = repo.tip();
    const held = await run("Add retries", "-w", "a.txt", "-w", path);
    expect(held, held.stderr).toMatchObject({ code: 24 });
    expect(repo.tip()).toBe(tip);
    // The write guard has denied docs/new.txt, and has told the agent what to do about it.
    const [{ data }] = await repo.events("turn.ended");
    expect(data.denied).toEqual([expect.stringContaining(name === "codex" ? "patch rejected" : path)]);
    expect(JSON.stringify(held.notes ?? held.message)).toContain("was denied");
    expect(await repo.ambit("land", held.task.id)).toMatchObject({ code: 0, outcome: "landed" });
  });

  test("a turn has the user's ignored instructions, names its login, and leaves no server running", async () => {
    const { repo, mock, run } = await projectWith(name, [
      shell("nohup sleep 240 >/dev/null 2>&1 &"),
      edit("a.txt", "two", "2"),
    ]);
    repo.write({
      ".git/info/exclude": `${localInstructions[name]}\n`,
      [localInstructions[name]]: "Spell in British.\n",
    });
    const result = await run("Add retries", "-w", "a.txt");
    expect(result, result.stderr).toMatchObject({ code: 0, outcome: "landed" });
    expect(mock.saw("Spell in British.")).toBe(true);
    // Codex's sandbox ends it with the command.
    if (name !== "codex") expect(result.notes).toEqual([expect.stringMatching(/which were stopped: .*sleep 240/)]);
    expect(result.stderr).toMatch(new RegExp(`^${name} uses .*the API key in \\w+_KEY\\.$`, "m"));
  });

  test("doctor --deep tries its login and its guard, and asks the model nothing", async () => {
    const { repo, mock } = await projectWith(name, []);
    const findings = async () =>
      (await repo.ambit("doctor", "--deep")).findings.filter((finding) => finding.name.startsWith(name));
    expect(await findings()).toMatchObject([
      { name: `${name} login`, status: "ok" },
      { name: `${name} guard`, status: "ok" },
    ]);
    for (const variable of Object.keys(repo.env)) if (variable.endsWith("_KEY")) delete repo.env[variable];
    expect((await findings()).at(-1)).toMatchObject({
      status: "warning",
      detail: expect.stringContaining("not logged in"),
    });
    expect(mock.paths.filter((path) => /messages|responses|generateContent/i.test(path))).toEqual([]);
    expect(repo.git("status", "--short", "--ignored")).toBe("");
  });
});

test("a denial by the user's own hook holds the work, until a later turn goes without one", async () => {
  const steps = [edit("a.txt", "two", "2"), shell("echo deploy"), say("Done."), edit("a.txt", "one", "1")];
  const { repo, run } = await projectWith("claude", steps);
  const hooks = [{ type: "command", command: "echo 'Not on Fridays' >&2; exit 2" }];
  const settings = { hooks: { PreToolUse: [{ matcher: "Bash", hooks }] } };
  writeFiles(repo.env.HOME, { ".claude/settings.json": JSON.stringify(settings) });
  const held = await run("Add retries", "-w", "a.txt");
  expect(held, held.stderr).toMatchObject({ code: 24 });
  expect(held.stdout).toMatch(/Bash echo deploy.*Not on Fridays/);
  expect(await repo.ambit("resume", held.task.id, "Do without it")).toMatchObject({ code: 0, outcome: "landed" });
});

test("a turn of Claude Code ends with its final result, and the server that it left is ended", async () => {
  const server = () => tool("Bash", { command: `echo $$ > ${repo.cues}/pid; exec sleep 600`, run_in_background: true });
  const started = () => shell(`until [ -s ${repo.cues}/pid ]; do sleep 0.1; done`);
  const { repo, run } = await projectWith("claude", [server, started, edit("a.txt", "two", "2"), say("All done")]);
  const result = await run("Add retries", "-w", "a.txt", "--timeout", "60s");
  expect(result, result.stderr).toMatchObject({ code: 0, outcome: "landed", task: { answer: "All done" } });
  expect(result.notes).toEqual([expect.stringMatching(/which were stopped: .*sleep 600/)]);
  expect(repo.sh(`ps -o state= -p "$(cat ${repo.cues}/pid)" | grep -v Z || true`)).toBe("");
});

test("Codex is told to run a test that listens with the check tool, where it passes", async () => {
  const listen = `node -e 'const s = require("net").createServer().listen(process.env.PORT, "127.0.0.1", () => { console.log("is", "listening"); s.close(); })'`;
  const { repo, mock, run } = await projectWith("codex", [shell(listen), mcp("check")]);
  repo.write({ "ambit.toml": `[checks]\ntest = ${JSON.stringify(listen)}\n` });
  await run("Add retries", "-w", "a.txt");
  const { prompt, results } = mock.requests.at(-1);
  expect(prompt).toMatch(/cannot listen on a port.*check/);
  expect(results[0]).not.toContain("is listening");
  expect(results[1]).toContain('"outcome":"ok"');
});
