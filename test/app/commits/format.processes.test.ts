import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";

const code = (one, two) => `function one() {\n  return ${one};\n}\n\nfunction two() {\n  return ${two};\n}\n`;
const tidy = "sed -i.bak 's/;;/;/' *.js";

function repoWith(script, config = 'format = "sh format.sh"\n') {
  return scratchRepo({ "a.js": code(1, "2;"), "b.js": code("1;", 2), "format.sh": script, "ambit.toml": config });
}

const edit = "sed 's/return 1;$/return 9;;/' a.js > new; mv new a.js";

test("only the formatter's changes to the task's own files are kept, in the commit and in the workspace", async () => {
  const repo = repoWith(`${tidy}; rm format.sh; git add -A`);
  const { outcome, task, notes } = await repo.run("Edit", ["-w", "a.js", "-w", "b.js"], edit).done;
  expect([outcome, notes]).toEqual(["landed", ["Formatted a.js."]]);
  expect(repo.git("show", "--name-only", "--format=")).toBe("a.js");
  expect(repo.read("a.js")).toBe(code(9, 2));
  expect(repo.sh("git status --porcelain", task.workspace)).toBe(" M a.js");
});

test("with a claim on one symbol, the other symbols of the file are not formatted", async () => {
  const repo = repoWith(tidy);
  expect((await repo.run("Edit", ["-w", "a.js#one"], edit).done).outcome).toBe("landed");
  expect(repo.read("a.js")).toBe(code(9, "2;"));
});

test.each([
  ["fails", "echo junk > a.js; echo Oops; exit 3", undefined, /status 3\.\nOops/],
  ["hangs", "rm a.js; await-cue never", 'format = { command = "sh format.sh", timeout = "1s" }\n', /timed out/],
  ["is denied", tidy, 'format = "sh format.sh"\n[permissions]\ndeny = ["sh *"]\n', /denied by the rule/],
])("a formatter that %s loses nothing, and that is said", async (_, script, config, note) => {
  const repo = repoWith(script, config);
  const { outcome, notes } = await repo.run("Edit", ["-w", "a.js"], edit).done;
  expect([outcome, notes]).toEqual(["landed", [expect.stringMatching(note)]]);
  expect(repo.read("a.js")).toBe(code("9;", "2;"));
});

test("what a person has read lands as they read it", async () => {
  const repo = repoWith("for file in *.js; do echo // again >> $file; done");
  const { task } = await repo.run("Edit", ["-w", "a.js", "--land", "review"], edit).done;
  await repo.ambit("diff", task.id);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("a.js")).toBe(`${code("9;", "2;")}// again\n`);

  const claimed = await repo.claim("By hand", ["-w", "b.js", "--land", "review"], { "b.js": "read\n" });
  await repo.ambit("diff", claimed.id);
  expect((await repo.ambit("land", claimed.id)).outcome).toBe("landed");
  expect(repo.read("b.js")).toBe("read\n");
});

test("what a formatter changed before Ambit was killed is not taken for the agent's work", async () => {
  const repo = repoWith(`${tidy}; [ -e "$CUES/began" ] || { touch "$CUES/began"; await-cue never; }`);
  const run = repo.run("Edit", ["-w", "a.js", "--name", "edit"], edit);
  await until(() => repo.hasCue("began"));
  run.child.kill("SIGKILL");
  await run.done;
  expect((await repo.ambit("land", "edit")).outcome).toBe("landed");
  expect([repo.read("a.js"), repo.read("b.js")]).toEqual([code(9, 2), code("1;", 2)]);
});
