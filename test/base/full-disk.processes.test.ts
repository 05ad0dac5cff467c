import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

/** Makes the logs in a folder fail as they do on a full disk. */
const fill = (folder: string) =>
  `echo start; until ls ${folder}/*.log; do sleep 0.05; done; for f in ${folder}/*.log; do ln -sf /dev/full $f; done; echo more`;

test.runIf(existsSync("/dev/full"))("a log that cannot be written stops its agent, and keeps the work", async () => {
  const repo = scratchRepo();
  const script = `echo $$ > "$CUES/pid"; echo work > a; ${fill(`${repo.root}/.git/ambit/tasks/$AMBIT_TASK`)}; await-cue never`;
  const result = await repo.run("Edit", ["-w", "a"], script).done;
  expect(result).toMatchObject({ code: 2, error: { code: "disk-full" } });
  expect(() => process.kill(Number(repo.read("pid", repo.cues)), 0)).toThrow("ESRCH");
  expect(repo.saved(result.task.id, "a")).toBe("work");
});

test.runIf(existsSync("/dev/full"))("a check whose log cannot be written gives no verdict", async () => {
  const repo = scratchRepo();
  repo.commit({ "ambit.toml": `[checks]\ntest = '${fill(`${repo.root}/.git/ambit/checks`)}; await-cue never'\n` });
  expect(await repo.run("Edit", ["-w", "a"], "touch a").done).toMatchObject({ error: { code: "disk-full" } });
});
