import { expect, test } from "vitest";
import { pretending } from "../../base/platform/stand-ins.js";
import { isRunning } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();

test("a machine whose host name changes while an agent runs can stop and resume it", async () => {
  const { repo, machine } = scratchTeam(server.postgres.url);
  const one = machine("one", { name: "" });
  const named = (hostname) => ({ env: pretending(repo, { hostname }) });
  const script =
    'echo more >> a.txt; [ -e "$CUES/pid" ] || { echo $$ > "$CUES/pid"; touch "$CUES/began"; await-cue never; }';
  const running = one.run("Edit a", ["-w", "a.txt"], script, named("at-home"));
  await repo.awaitCue("began");
  const { id } = await one.taskIn("working");
  running.child.kill("SIGKILL");
  await running.done;
  expect(await one.start(["stop", id], named("at-work")).done).toMatchObject({ code: 0 });
  expect(isRunning(repo, repo.read("pid", repo.cues).trim())).toBe(false);
  expect(await one.start(["resume", id], named("at-work")).done).toMatchObject({ outcome: "landed" });
});
