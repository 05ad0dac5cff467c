import { expect, test } from "vitest";
import { maxUnderWay } from "../../../src/app/tasks/supervision/jobs.js";
import { talkRepo } from "../talk/support.js";

/** The agent `scarce` reports a usage limit in its first turn. The agent `plenty` never does. */
function limitedRepo(resetsIn) {
  const repo = talkRepo(`jobs = 1
[agents.scarce]
command = '''
if mkdir "$CUES/limited" 2>/dev/null; then echo "You have hit your usage limit. Try again in ${resetsIn}."; exit 1; fi
cat > "$AMBIT_TASK.txt"'''
[agents.plenty]
command = 'touch "$AMBIT_TASK.txt"'`);
  const begin = (name, agent) => repo.ambit("start", name, "--name", name, "-s", "*.txt", "--agent", agent);
  return { repo, begin };
}

test("paused tasks go on by themselves after the reset", async () => {
  const { repo, begin } = limitedRepo("3 seconds");
  const { task } = await begin("uno", "scarce");
  await begin("dos", "scarce");
  expect(await repo.ambit("wait", "uno", "dos")).toMatchObject({ code: 0, outcome: "landed" });
  const [{ data }] = await repo.events("agent.limited");
  const [, ...later] = await repo.events("turn.started");
  expect(later.map(({ at }) => new Date(at).getTime() >= data.until)).toEqual([true, true]);
  expect(await repo.events("repair.started")).toEqual([]);
  expect(repo.read(`${task.id}.txt`)).toContain("uno");
});

test("a plan starts no task of a paused agent before the reset, and then lands them all", async () => {
  const { repo } = limitedRepo("2 seconds");
  const task = (name) => `[[tasks]]\nname = "${name}"\nintent = "${name}"\nshare = ["*.txt"]\n`;
  repo.write({ "plan.toml": ["uno", "dos", "tres"].map(task).join("") }, repo.cues);
  const { results } = await repo.ambit("plan", `${repo.cues}/plan.toml`, "--agent", "scarce", "--jobs", "1");
  expect(results.map(({ outcome }) => outcome)).toEqual(["landed", "landed", "landed"]);
  const [{ data }] = await repo.events("agent.limited");
  const [, ...later] = await repo.events("turn.started");
  expect(later.map(({ at }) => new Date(at).getTime() >= data.until)).toEqual([true, true, true]);
});

test("a pause takes no job, and holds only the tasks of that agent", async () => {
  const { repo, begin } = limitedRepo("2 hours");
  await begin("uno", "scarce");
  await repo.awaitEvent("task.paused");
  await begin("dos", "scarce");
  await begin("tres", "plenty");
  expect((await repo.ambit("wait", "tres")).outcome).toBe("landed");
  expect(await repo.events("turn.started")).toHaveLength(2);
  expect((await repo.task("uno")).state).toMatch(/^paused until .* by a usage limit/);
  const told = await repo.ambit("tell", "uno", "Be brief");
  expect(told).toMatchObject({ code: 0, message: expect.stringContaining("usage limit") });
  expect((await repo.ambit("release", "uno", "dos")).code).toBe(0);
});

test("a pause outlives its supervisor, and a turn that succeeds in the foreground ends it", async () => {
  const { repo, begin } = limitedRepo("2 hours");
  const { task } = await begin("uno", "scarce");
  await repo.awaitEvent("task.paused");
  await repo.killSupervisor();
  await repo.ambit("tell", "uno", "Be brief");
  await repo.awaitEvent("supervisor.started", 2);
  expect((await repo.ambit("status")).tasks[0].state).toContain("paused until");
  expect(await repo.events("turn.started")).toHaveLength(1);

  expect((await repo.ambit("run", "Try", "-s", "*.txt", "--agent", "scarce")).outcome).toBe("landed");
  await repo.awaitEvent("agent.limited", 2);
  expect((await repo.ambit("wait", "uno")).outcome).toBe("landed");
  expect(repo.read(`${task.id}.txt`)).toContain("Be brief");
});

test("however many tasks are paused, another agent's task starts", async () => {
  const repo = talkRepo("jobs = 1");
  const names = Array.from({ length: maxUnderWay(1) }, (_, index) => `paused${index}`);
  for (const name of names)
    await repo.begin(
      name,
      ["-w", name],
      `echo "${name}: you have hit your usage limit. Try again in 2 hours."; exit 1`,
    );
  await repo.awaitEvent("task.paused", names.length);
  await repo.listen();
  expect((await repo.ambit("wait", "job")).outcome).toBe("landed");
  expect((await repo.ambit("release", ...names)).code).toBe(0);
});
