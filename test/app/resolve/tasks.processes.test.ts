import { expect, test } from "vitest";
import { conflictRepo, keepBoth, sides } from "../../support/conflict.js";
import { until } from "../../support/repo.js";

const quinces = "start\nplums grow in summer\nquinces ripen late\nend\n";
const pears = "start\nplums grow in summer\npears are green\nend\n";
const both = "start\nplums grow in summer\npears are green\nquinces ripen late\nend\n";
const writing = (text) => `printf '${text.replaceAll("\n", "\\n")}' > list.txt`;

async function inConflict(turns, options = undefined) {
  const made = conflictRepo(turns, options);
  const task = await made.repo.claim("Add quinces", ["-s", "list.txt"], { "list.txt": quinces });
  made.repo.commit({ "list.txt": pears }, "Add pears");
  return { ...made, task };
}

test("`resolve TASK` gives the agent both intents, and the task lands through the queue with what was adapted", async () => {
  const { repo, task, prompt } = await inConflict([
    `${writing(both)}; echo fruit >> other.txt; echo 'AMBIT-ADAPTED: other.txt: it counts fruit'`,
  ]);
  const result = await repo.ambit("resolve", task.id);
  expect(result).toMatchObject({ outcome: "landed", checks: [{ reused: true }], card: { state: "closed" } });
  expect(prompt(1)).toMatch(/Add quinces.*Add pears/s);
  expect([repo.read("list.txt"), repo.read("other.txt"), repo.git("log", "-1", "--format=%s")]).toEqual([
    both,
    "other\nfruit\n",
    "Add quinces",
  ]);
  // Its first workspace has the files from before the merge, which must not come back.
  expect((await repo.start(["land"], { cwd: task.workspace }).done).commit).toBe(result.commit);
});

test("a blocked card holds its task, and closing it leaves the conflict to be reconciled by hand", async () => {
  const { repo, task } = await inConflict(["true"]);
  const blocked = await repo.ambit("resolve", task.id);
  expect(blocked).toMatchObject({ code: 24, task: { phase: "held" } });
  await repo.ambit("cards", "close", blocked.card.id);
  const { reconciliation } = await repo.ambit("land", task.id);
  repo.write({ "list.txt": both }, reconciliation.workspace);
  await repo.ambit("check", task.id);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect((await repo.ambit("doctor")).code).toBe(0);
});

test("a run whose own agent cannot reconcile works its card by itself", async () => {
  const first = `${writing(quinces)}; touch "$CUES/wrote"; await-cue go`;
  const { repo, prompt } = conflictRepo([first, "true", writing(both)], { config: "repair_turns = 1" });
  const running = repo.start(["run", "Add quinces", "-s", "list.txt"]);
  await repo.awaitCue("wrote");
  repo.commit({ "list.txt": pears });
  repo.cue("go");
  expect(await running.done).toMatchObject({ outcome: "landed", notes: [expect.stringContaining("on attempt 1")] });
  expect([repo.read("list.txt"), prompt(3)]).toEqual([both, expect.stringContaining("attempt 1 of 5")]);
});

test("with no agent configured a run files its card and exits 20; a worker lands it, and releasing a task closes one", async () => {
  const { repo } = conflictRepo([keepBoth]);
  repo.commit({ "ambit.toml": '[checks]\ntest = "true"\n', "list.txt": sides.base });
  const runs = ["one", "two"].map((name) =>
    repo.run(name, ["-s", "list.txt"], `${writing(sides.current)}; touch "$CUES/${name}"; await-cue go`),
  );
  for (const name of ["one", "two"]) await repo.awaitCue(name);
  repo.commit({ "list.txt": sides.incoming });
  repo.cue("go");
  const [one, two] = await Promise.all(runs.map(({ done }) => done));
  expect([one.code, two.code, (await repo.ambit("cards")).cards.length]).toEqual([20, 20, 2]);
  expect((await repo.ambit("resolve", one.task.id)).error.code).toBe("no-agent");

  await repo.ambit("release", two.task.id);
  expect((await repo.ambit("worker", "--once", "--", "sh", "-c", keepBoth)).results).toMatchObject([
    { outcome: "landed", task: { id: one.task.id } },
  ]);
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

/** A task conflicts with the target, while a task that is stacked on it is still being worked on by hand. */
async function conflictBelowChild(turns) {
  const { repo } = conflictRepo(turns);
  const task = await repo.claim("Add quinces", ["-w", "list.txt", "--land", "review"], { "list.txt": quinces });
  await repo.ambit("propose", task.id);
  const child = await repo.claim("Go on", ["-w", "list.txt", "--stack"]);
  repo.commit({ "list.txt": pears }, "Add pears");
  expect((await repo.ambit("land", task.id)).outcome).toBe("conflict");
  return { repo, task, child };
}

test("a resolver waits for a task that is at work on the same paths, and a worker passes over its card", async () => {
  const { repo, task, child } = await conflictBelowChild([writing(both)]);
  const resolving = repo.start(["resolve", task.id]);
  await until(async () => (await repo.events("turn.waiting")).length > 0);
  const passed = await repo.ambit("worker", "--once");
  expect(passed).toMatchObject({ results: [], notes: [expect.stringContaining(`waits for ${child.id}`)] });
  expect(await repo.events("attempt.started")).toEqual([]);

  await repo.ambit("release", child.id);
  expect((await resolving.done).code).toBe(0);
  expect(await repo.events("attempt.started")).toHaveLength(1);
});
