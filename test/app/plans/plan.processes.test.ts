import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";

/** A task that appends its name to a file, and notes that its agent ran. */
function task(name, file = `${name}.txt`, more = {}) {
  return {
    name,
    intent: `Do ${name}`,
    write: [file],
    command: `echo ${name} >> "$CUES/ran"; echo ${name} >> ${file}`,
    ...more,
  };
}

function planned(tasks, files = undefined) {
  const repo = scratchRepo(files);
  const write = (list) => repo.write({ "plan.toml": stringify({ tasks: list }), ran: "" }, repo.cues);
  write(tasks);
  const start = (...flags) => repo.start(["plan", `${repo.cues}/plan.toml`, ...flags]);
  return {
    repo,
    write,
    start,
    plan: (...flags) => start(...flags).done,
    ran: () => repo.read("ran", repo.cues).split("\n").filter(Boolean),
  };
}

const outcomes = ({ results }) =>
  Object.fromEntries(results.map(({ name, outcome, error }) => [name, error?.code ?? outcome]));

test("a blocked task takes no job, starts on the holder's work, and `after` waits for the landing", async () => {
  const { repo, plan } = planned([
    task("first", "a.txt", { command: "await-cue free-ran; echo first >> a.txt" }),
    task("second", "a.txt"),
    task("later", "b.txt", { after: ["second"], command: "cp a.txt b.txt" }),
    task("free", "c.txt", { command: 'echo c > c.txt; touch "$CUES/free-ran"' }),
  ]);
  const result = await plan("--jobs", "2");
  expect(result).toMatchObject({ code: 0, outcome: "landed", message: "4 tasks: 4 landed." });
  expect(repo.read("b.txt")).toBe("first\nsecond\n");
});

test("no more agents run at once than --jobs", async () => {
  const command = (name) => `mkdir "$CUES/busy" && sleep 0.2 && rmdir "$CUES/busy" && echo x > ${name}.txt`;
  const { plan } = planned(["a", "b", "c"].map((name) => task(name, undefined, { command: command(name) })));
  expect(outcomes(await plan("--jobs", "1"))).toEqual({ a: "landed", b: "landed", c: "landed" });
});

test("a failure stops only its dependants, and running the plan again goes on with its kept work", async () => {
  const others = [
    task("child", "child.txt", { after: ["bad"] }),
    task("grandchild", "g.txt", { after: ["child"] }),
    task("same-folder", "src/b.txt"),
    task("good"),
  ];
  const bad = (command) => task("bad", "src/**", { command });
  const { repo, plan, write, ran } = planned([bad("echo half > src/a.txt; exit 7"), ...others], { "src/keep": "" });
  const first = await plan();
  expect(first.code).toBe(3);
  expect(outcomes(first)).toEqual({
    bad: "agent-failed",
    child: "dependency-failed",
    grandchild: "dependency-failed",
    "same-folder": "landed",
    good: "landed",
  });

  write([bad("echo rest >> src/a.txt"), ...others]);
  expect(await plan()).toMatchObject({ code: 0, message: "5 tasks: 3 landed, 2 had landed earlier." });
  expect(ran()).toEqual(["child", "grandchild"]);
  expect(repo.read("src/a.txt")).toBe("half\nrest\n");
});

test("a held task is not run again, unless its scope was changed in the plan", async () => {
  const stray = (write) => task("stray", "a.txt", { write, command: 'echo stray >> "$CUES/ran"; touch a.txt b.txt' });
  const { plan, write, ran } = planned([stray(["a.txt"])]);
  for (let i = 0; i < 2; i++) expect(outcomes(await plan())).toEqual({ stray: "scope-violation" });
  expect(ran()).toEqual(["stray"]);
  write([stray(["a.txt", "b.txt"])]);
  expect(outcomes(await plan())).toEqual({ stray: "landed" });
});

test("it waits for a claim of somebody else's, and Ctrl-C keeps the work of what is running", async () => {
  const slow = task("slow", "b.txt", { command: 'echo b > b.txt; touch "$CUES/slow"; await-cue never' });
  const { repo, start } = planned([task("blocked", "a.txt"), slow, task("after", "c.txt", { after: ["slow"] })]);
  const holder = await repo.claim("Somebody else", ["-w", "a.txt"]);
  const running = start();
  await until(() => running.stderr.includes(`waits for ${holder.id}`) && repo.hasCue("slow"));
  await repo.ambit("release", holder.id);
  await until(() => /blocked.*landed/.test(running.stderr));
  running.child.kill("SIGINT");
  const result = await running.done;
  expect(outcomes(result)).toEqual({ blocked: "landed", slow: "agent-failed", after: "interrupted" });
  expect(repo.git("show", `${result.results[1].saved}:b.txt`)).toBe("b");
});

test("with --land review, a task that needs a proposal's paths is refused instead of waiting for ever", async () => {
  const { plan } = planned([task("first", "a.txt"), task("second", "a.txt")]);
  for (let i = 0; i < 2; i++)
    expect(outcomes(await plan("--land", "review"))).toEqual({ first: "proposed", second: "not-granted" });
});

test("--dry-run shows what runs together and why the rest waits, and starts nothing", async () => {
  const { repo, plan, ran } = planned([
    task("a", "src/**"),
    task("b", "src/b.ts"),
    task("c"),
    task("d", undefined, { after: ["b"] }),
  ]);
  const { steps } = await plan("--dry-run");
  expect(
    steps.map(({ name, round, waitsFor }) => [name, round, waitsFor.map((wait) => `${wait.name}: ${wait.why}`)]),
  ).toEqual([
    ["a", 1, []],
    ["b", 2, ["a: both want src/b.ts"]],
    ["c", 1, []],
    ["d", 3, ["b: it is listed in `after`"]],
  ]);
  expect([ran(), (await repo.ambit("status")).tasks]).toEqual([[], []]);
});

test.each([
  [
    "a cycle",
    [task("x", undefined, { after: ["y"] }), task("y", undefined, { after: ["x"] })],
    /cycle: "x" after "y" after "x"/,
  ],
  ["an unknown name", [task("x", undefined, { after: ["nope"] })], /Task "x".*"nope"/],
  ["a bad scope", [task("x", "src/{a")], /Task "x".*unbalanced/],
  ["no scope", [task("x", undefined, { write: [] })], /Task "x".*No scope/],
  ["a name used twice", [task("x"), task("x")], /Task "x".*same name as an earlier/],
  ["a misspelt key", [task("x", undefined, { wirte: ["a"] })], /task "x".*Did you mean "write"/],
  ["a missing program", [task("x", undefined, { command: "no-such-agent --go" })], /Task "x".*no-such-agent/],
])("a plan with %s is refused, with the task named, before anything starts", async (_, tasks, message) => {
  const { repo, plan } = planned([task("fine"), ...tasks]);
  expect(await plan()).toMatchObject({ code: 2, error: { message: expect.stringMatching(message) } });
  expect((await repo.ambit("status")).tasks).toEqual([]);
});

test("a JSON plan with a BOM and CRLF works, from a subfolder, and its tasks fall back to the command after --", async () => {
  const repo = scratchRepo({ "sub/keep": "" });
  const plan = JSON.stringify({ tasks: [{ intent: "Write a", write: ["a.txt"] }] }, null, 2);
  repo.write({ "sub/plan.json": `\uFEFF${plan.replaceAll("\n", "\r\n")}` });
  const result = await repo.start(["plan", "plan.json", "--", "sh", "-c", "head -n 1 > a.txt"], {
    cwd: `${repo.root}/sub`,
  }).done;
  expect(result.outcome).toBe("landed");
  expect(repo.read("a.txt")).toBe("Write a\n");
});

test("a task that failed in an earlier run keeps no task of an edited plan waiting", async () => {
  const { plan, write } = planned([task("one", "a.txt", { command: "echo 1 >> a.txt; exit 1" })]);
  await plan();
  write([task("reworded", "a.txt")]);
  expect(outcomes(await plan())).toEqual({ reworded: "landed" });
});
