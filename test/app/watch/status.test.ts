import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";

const files = { "a.txt": "a\n", "b.txt": "b\n" };

const taskWhen = (repo, name, condition) =>
  until(async () => (await repo.ambit("status")).tasks.find((task) => task.name === name && condition(task)));

test("status follows a task through its set-up, its agent's actions and its check, and says who waits for it", async () => {
  const config = `setup = "await-cue set-up"\n[checks]\nlint = "await-cue lint"\n`;
  const repo = scratchRepo({ ...files, "ambit.toml": config });
  const script = "echo one >a.txt; printf 'Reading\\n\\033[1mEditing a.txt\\033[0m\\n'; await-cue go";
  const first = repo.run("First", ["-w", "a.txt", "--name", "first"], script);
  await taskWhen(repo, "first", ({ activity }) => activity.text === "setting up: await-cue set-up");
  repo.cue("set-up");
  const working = await taskWhen(repo, "first", ({ activity }) => activity.action === "Editing a.txt");
  expect(working.needs).toBeUndefined();

  repo.run("Second", ["-w", "a.txt", "--name", "second", "--wait"], "true");
  const waiting = await taskWhen(repo, "second", ({ waitsFor }) => waitsFor);
  expect(waiting.waitsFor).toEqual([{ kind: "path", task: working.id, name: "first", path: "a.txt", until: "landed" }]);
  const { stdout } = await repo.start(["status"], { json: false }).done;
  expect(stdout).toMatch(/waiting for first to land its work on a\.txt · \d+s · on main/);
  expect((await repo.start(["who", "a.txt"], { json: false }).done).stdout).toContain("on main");

  repo.cue("go");
  await taskWhen(repo, "first", ({ activity }) => activity.text === "checking the merged tree: lint");
  repo.cue("lint");
  expect(await first.done).toMatchObject({ outcome: "landed" });
});

test("a task whose agent crashed needs a person, and is not shown as working", async () => {
  const repo = scratchRepo(files);
  await repo.run("Crash", ["-w", "a.txt", "--name", "crash"], "echo x >a.txt; exit 3").done;
  const [task] = (await repo.ambit("status")).tasks;
  expect(task.activity.text).toBe("agent exited with status 3");
  expect(task.needs.map(({ command }) => command)).toEqual(["ambit logs crash", "ambit resume crash"]);
  expect((await repo.start(["status"], { json: false }).done).stdout).not.toContain("working");
});
