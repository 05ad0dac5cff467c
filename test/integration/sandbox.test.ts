import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { requireSandbox, sandboxCommand } from "../../src/agents/sandbox.js";
import { processesIn } from "../../src/base/processes.js";
import { runLogged } from "../../src/base/spawn.js";
import { scratchRepo, until } from "../support/repo.js";

function confined(repo) {
  const [cwd, tmp] = [join(repo.sandbox, "workspace"), join(repo.sandbox, "tmp")];
  repo.git("worktree", "add", "-q", "--detach", cwd);
  mkdirSync(tmp);
  const writable = [cwd, repo.cues, join(repo.sandbox, "absent")];
  const run = (argv, signal) =>
    runLogged(sandboxCommand(argv, { writable, tmp, cwd }), {
      cwd,
      env: repo.env,
      log: join(repo.sandbox, "log"),
      signal,
    });
  return { cwd, tmp, run };
}

test("only the given places can be written, and the repository can be read", async () => {
  await requireSandbox();
  const repo = scratchRepo();
  const places = `new "$TMPDIR/new" ../new "$HOME/new" ${repo.root}/new .git`;
  const script = `for f in ${places}; do touch "$f" 2>/dev/null && echo yes || echo no; done; git status --short`;
  const result = await confined(repo).run(["sh", "-c", script]);
  expect(result).toMatchObject({ code: 0, output: "yes\nyes\nno\nno\nno\nno\n?? new\n", leftovers: [] });
});

test("a socket in the private folder leads out", async () => {
  const { tmp, run } = confined(scratchRepo());
  const server = createServer((socket) => socket.end("hello")).listen(join(tmp, "socket"));
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const client = 'net.connect(process.env.TMPDIR + "/socket").pipe(process.stdout)';
  expect((await run([process.execPath, "-e", client])).output).toBe("hello");
});

test("ending the group ends all that is inside, daemons too", async () => {
  const repo = scratchRepo();
  const { cwd, run } = confined(repo);
  const controller = new AbortController();
  const running = run(["sh", "-c", 'setsid await-cue never & touch "$CUES/began"; wait'], controller.signal);
  await repo.awaitCue("began");
  controller.abort();
  await running;
  await until(() => processesIn(cwd).length === 0);
});

test("a bubblewrap that is missing or forbidden is refused with the reason", async () => {
  const repo = scratchRepo();
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PATH", repo.cues);
  await expect(requireSandbox()).rejects.toThrow("not installed");
  repo.write({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n" }, repo.cues);
  await expect(requireSandbox()).rejects.toThrow("No permissions");
});
