import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runLogged } from "../../src/base/spawn.js";
import { trustCodexHooks, trustProject } from "./support/agent-setup.js";
import { codexAsAtHome, projectWith } from "./support/project.js";
import { edit, mcp, say, shell, write } from "./support/steps.js";

/** Headless, and approving what a user at the CLI's prompt would. */
const usersArguments = {
  claude: ["-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
  codex: ["exec", "-s", "workspace-write", ...codexAsAtHome, "-"],
};

const workspaceIn = (result) => /workspace\\?":\\?"([^"\\]+)/.exec(result)[1];

test.each(["claude", "codex"])("two sessions of %s in one checkout claim, collide and both land", async (name) => {
  const sessions = [];
  let firstWorkspace = "";
  let collided = () => {};
  const collision = new Promise((resolve) => (collided = resolve));
  const scripts = {
    first: [
      write("new.txt", "x\n"),
      // Codex's shell cannot write .git.
      name === "claude"
        ? shell("ambit --json claim 'Spell out one' -w a.txt")
        : mcp("claim", { intent: "Spell out one", write: ["a.txt"] }),
      ([, claimed]) => {
        firstWorkspace = workspaceIn(claimed);
        return edit(join(firstWorkspace, "a.txt"), "one", "first");
      },
      write("new.txt", "x\n"),
      shell("ambit allow"),
      // The guard cannot read this one, so it is for the command itself to refuse.
      shell("verb=init; ambit $verb --agent gemini"),
      shell("ambit renew"),
      async () => {
        start("second");
        await Promise.race([collision, sessions[1]]);
        return say("That is all.");
      },
      mcp("land"),
    ],
    second: [
      mcp("claim", { intent: "Spell out two", write: ["a.txt"] }),
      () => write(join(firstWorkspace, "b.txt"), "x\n"),
      async () => mcp("release", { task: (await repo.ambit("status")).tasks[0].id }),
      () => {
        collided();
        return mcp("claim", { intent: "Spell out two", write: ["a.txt"], wait: true });
      },
      (results) => edit(join(workspaceIn(results[3]), "a.txt"), "two", "second"),
      mcp("land"),
    ],
  };
  const whose = ({ prompt }) => /Be the (first|second) session/.exec(prompt)[1];
  const { repo, mock, program } = await projectWith(name, (request) => scripts[whose(request)]);
  const last = (which) => mock.requests.findLast((request) => whose(request) === which);
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  function start(which) {
    const options = { cwd: repo.root, env: repo.env, log: join(repo.cues, which), signal: controller.signal };
    sessions.push(runLogged([program, ...usersArguments[name]], { ...options, input: `Be the ${which} session` }));
  }

  expect(await repo.ambit("init", "--agent", name)).toMatchObject({ code: 0, outcome: "ok" });
  expect(await repo.ambit("init", "--agent", name)).toMatchObject({ code: 0, outcome: "unchanged" });
  trustProject(name, repo);
  // A user's PATH comes from their profile, which Codex's login shell reads again.
  repo.write({ ".profile": `export PATH='${repo.env.PATH}'\n` }, repo.env.HOME);
  if (name === "codex") await trustCodexHooks(repo);
  start("first");
  expect(await sessions[0]).toMatchObject({ code: 0 });
  expect(await sessions[1]).toMatchObject({ code: 0 });

  const [unclaimed, , , inCheckout, personOnly, hidden, renewed, landed] = last("first").results;
  expect(last("first").text).toContain("Ambit keeps you out of each other's way");
  expect(unclaimed).toContain("you have claimed nothing");
  expect(inCheckout).toContain(`Edit ${firstWorkspace}/new.txt instead`);
  expect(personOnly).toContain("Only a person may");
  expect(hidden).toContain("Only a person may");
  expect(renewed).toContain(name === "claude" ? "Renewed" : "use Ambit's MCP tool");
  expect(last("first").text).toContain("has work that has not landed");
  expect(last("first").text).toContain("Spell out two");
  expect(landed).toContain("Landed");
  const [refused, trespass, released] = last("second").results;
  expect(refused).toMatch(/Not granted.*Spell out one/s);
  expect(trespass).toContain("Ambit denied this edit");
  expect(released).toContain("may not change another task");
  expect(repo.read("a.txt")).toBe("first\nsecond\n");
  const { tasks } = await repo.ambit("status");
  expect(tasks).toMatchObject(Array(2).fill({ phase: "landed", holder: "an agent of tester" }));

  expect(await repo.ambit("init", "--agent", name, "--remove")).toMatchObject({ code: 0, outcome: "ok" });
  expect(repo.git("status", "--short", "--ignored")).toBe("");
});
