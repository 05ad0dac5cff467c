import { join } from "node:path";
import { expect, test } from "vitest";
import { runLogged } from "../../../src/base/spawn.js";
import { scratchRepo } from "../../support/repo.js";

test("a terminal UI that suspends itself is continued, every time, and nothing is left running", async () => {
  const { root: cwd, env, cues } = scratchRepo();
  const ui = `let times = 0;
    process.on("SIGCONT", () => ++times === 3 && process.exit(7));
    setInterval(() => process.kill(0, "SIGTSTP"), 50);`;
  const options = { cwd, env, log: join(cues, "log"), terminal: true, timeoutMs: 90_000 };
  expect(await runLogged([process.execPath, "-e", ui], options)).toMatchObject({ code: 7, leftovers: [] });
});
