import { expect, test } from "vitest";
import { identify } from "../../../src/base/processes.js";
import { isRunning, until } from "../../support/repo.js";
import { stackRepo } from "./support.js";

const text = async (repo, ...args) => (await repo.start(args, { json: false }).done).stdout;

async function threeTasks(config = "") {
  const repo = stackRepo(config);
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.proposed("b", "two", "B");
  const c = await repo.proposed("c", "three", "C");
  return { repo, a, b, c };
}

test("status, show and who draw a stack as a tree, and a cleared child waits for its parent", async () => {
  const { repo, a, b, c } = await threeTasks();
  await repo.ambit("land", "b");
  expect(await text(repo, "status")).toMatch(
    /proposed +a: a\n.*│ .*on main\n.*proposed +└ b: b\n.*cleared, waiting for a to land .* on a\n.*proposed +└ c: c\n.* on b\n/s,
  );
  await repo.ambit("land", "c");
  expect(await text(repo, "status")).toContain("cleared, waiting for a to land, and for 1 more");
  const shown = await repo.ambit("show", "b");
  expect(shown.task.waitsFor).toEqual([{ kind: "parent", task: a.id, name: "a", until: "landed" }]);
  expect(shown.stack.map(({ id, parents }) => [id, parents])).toEqual([
    [a.id, []],
    [b.id, [a.id]],
    [c.id, [a.id, b.id]],
  ]);
  expect(await text(repo, "show", "b")).toContain(`${b.id}  └ b (this task): cleared; lands with ${a.id}`);
  expect(await text(repo, "who", "f.txt")).toMatch(new RegExp(`\n  ${a.id} .*\n  └ ${b.id} .*\n    └ ${c.id} .*on b`));
});

test("who lists a frozen task whose claim has lapsed, apart from the holders", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A", ["--land", "review", "--lease", "2s"]);
  await until(async () => (await repo.task("a")).claim === "lapsed");
  expect((await repo.ambit("who", "f.txt")).paths).toMatchObject([{ holders: [], lapsed: [{ task: { id: a.id } }] }]);
  expect(await text(repo, "who", "f.txt")).toContain("a stacked task would build on its proposal");
});

test("diff shows only a child's own change, also after a carry and after landing", async () => {
  const { repo, a, b } = await threeTasks();
  const { notes } = await repo.ambit("diff", "c");
  expect(notes).toContain(
    `This is only its own change. It is on top of work that has not landed: a (${a.id}), b (${b.id}).`,
  );
  repo.edit(a, "A", "A2");
  await repo.ambit("propose", "a");
  expect(await repo.ambit("diff", "c", "--since-review")).toMatchObject({ diff: "", paths: [] });
  expect((await repo.ambit("diff", "c", "--stat")).files).toMatchObject([{ path: "f.txt", added: 1, removed: 1 }]);
  expect(await repo.changedLines("c")).toEqual(["-three", "+C"]);
  expect(await repo.ambit("land", "a", "b", "c")).toMatchObject({ outcome: "landed" });
  expect(await repo.changedLines("c")).toEqual(["-three", "+C"]);
});

test("a stacked waiter names the task at work and not the frozen one, and then the depth of the stack", async () => {
  const repo = stackRepo("stack_depth = 2");
  await repo.proposed("a", "one", "A");
  const b = await repo.claim("b", ["--name", "b", "-w", "f.txt", "--stack", "--land", "review"]);
  await repo.begin("c", ["-w", "f.txt"], "true");
  const first = await repo.ambit("show", "c");
  expect(first.task.waitsFor).toEqual([{ kind: "path", task: b.id, name: "b", path: "f.txt", until: "proposed" }]);
  expect(first.blockers.map(({ task }) => task.id)).toEqual([b.id]);
  expect(first.waitReason).toContain(`until ${b.id} has proposed its work`);

  repo.edit(b, "two", "B");
  await repo.ambit("propose", "b");
  await until(async () => (await repo.events("stack.refused")).length > 0);
  const second = await repo.ambit("show", "c");
  expect(second.task.waitsFor[0].kind).toBe("stack-depth");
  expect(second.waitReason).toContain("until the lowest task has landed");
  await repo.ambit("release", "c");
});

test("a child that a person is working on says when it is behind, and its conflict is not put on the target", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.claim("b", ["--name", "b", "-w", "f.txt", "--stack", "--land", "review"]);
  await repo.ambit("propose", "a");
  repo.edit(a, "A", "A2");
  await repo.ambit("propose", "a");
  expect((await repo.task("b")).state).toContain("ambit sync b");

  repo.edit(b, "A", "B");
  await repo.ambit("propose", "b");
  const base = `its base (main and the unlanded work of ${a.id})`;
  expect((await repo.task("b")).state).toBe(`conflicts with ${base}`);
  const { message, reconciliation } = await repo.ambit("land", "b");
  expect(message).not.toContain("with main");
  expect(reconciliation.intents.incoming).toEqual([`a (task ${a.id}, which has not landed)`]);
  expect(reconciliation.prompt).toContain(`Incoming, from ${base}:`);
});

test("land --all leaves a cleared child to its parent, and reports it when it lands", async () => {
  const { repo, a, b, c } = await threeTasks();
  await repo.ambit("land", "c");
  repo.edit(a, "A", "A2");
  const first = await repo.ambit("land", "--all");
  expect(first.results).toMatchObject([{ outcome: "queued", task: { id: b.id } }]);
  expect(first.notReady).toContainEqual({ task: c.id, why: "it is cleared already, and lands with its parents" });

  repo.edit(a, "A2", "A");
  const second = await repo.ambit("land", "--all");
  expect(second).toMatchObject({ outcome: "landed", message: "3 of 3 tasks landed.", notReady: [] });
});

test("undo names the landed and the open tasks that were built on the task", async () => {
  const repo = stackRepo();
  await repo.proposed("a", "one", "A");
  const after = (name) =>
    repo.claim(name, ["--name", name, "-w", `${name}.txt`, "--stack", "--after", "a"], { [`${name}.txt`]: "new\n" });
  const [b, c] = [await after("b"), await after("c"), await after("d")];
  await repo.ambit("release", "d");
  await repo.ambit("land", "a", "b");
  const undone = await repo.ambit("undo", "a");
  expect(undone).toMatchObject({
    outcome: "landed",
    children: [
      { id: b.id, phase: "landed" },
      { id: c.id, phase: "working" },
    ],
  });
  expect(undone.notes.join()).toContain(`${b.id} (landed): "b"\n  ${c.id} (not landed): "c"`);
});

test("a holder is not told of a waiter that has since stacked on it", async () => {
  const repo = stackRepo();
  await repo.begin(
    "a",
    ["-w", "f.txt", "--land", "review"],
    'until [ -e "$CUES/go" ]; do sleep 0.05; done; echo A > f.txt',
  );
  await repo.reaches("a", "working");
  await repo.begin("b", ["-w", "f.txt", "--land", "review"], "echo B >> f.txt");
  expect((await repo.ambit("show", "a")).asked).toMatchObject([{ intent: "b" }]);
  repo.cue("go");
  await repo.ambit("wait", "a", "b");
  expect((await repo.ambit("show", "a")).asked).toEqual([]);
});

test("a child under a new supervisor reports its lost environment only once its agent gets a turn", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  await repo.withAgent("start", "b", ["-w", "f.txt", "--land", "review"], "sed s/two/B/ f.txt > new; mv new f.txt");
  const lossesAfter = async (...command) => {
    await repo.ambit("wait", "b");
    const pid = await repo.supervisor();
    await until(() => !isRunning(repo, pid));
    await repo.ambit(...command);
    const { task } = await repo.ambit("wait", "b");
    return [task.spent.turns, (await repo.events("environment.lost")).length];
  };
  repo.edit(a, "A", "A2");
  expect(await lossesAfter("propose", "a")).toEqual([1, 0]);
  expect(await lossesAfter("release", "a")).toEqual([2, 1]);
});

test("status does not say that no supervisor is running while one is starting", async () => {
  const repo = stackRepo();
  await repo.claim("a", ["-w", "f.txt"]);
  await repo.begin("b", ["-w", "f.txt"], "true");
  await repo.killSupervisor();
  const starting = { process: identify(process.pid), at: Date.now() + 3_600_000 };
  repo.write({ ".git/ambit/supervisor-starting.json": JSON.stringify(starting) });
  expect(await text(repo, "status")).not.toContain("no supervisor");
  repo.sh("rm .git/ambit/supervisor-starting.json");
  expect(await text(repo, "status")).toContain("no supervisor");
});
