import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const before = "import sys\n\n\ndef a():\n    return 1\n\n\ndef b():\n    return 2\n";
const [imported, after] = [
  before.replace("\n", "\nimport os\n"),
  before.replace("\n", "\nimport os\n").replace("return 2", "return os.getcwd()"),
];

test.each([
  ["has stashed", "git stash -q"],
  [
    "has on the remote",
    "git commit -qam Import; git init -q --bare ../o.git; git remote add origin ../o.git; git push -q origin main; git reset -q --hard HEAD^",
  ],
])("an agent that adds the same import as the user %s keeps it", async (_, script) => {
  const repo = scratchRepo({ "m.py": before });
  repo.write({ "m.py": imported });
  repo.sh(script);
  repo.write({ "m.py": after }, repo.cues);
  const result = await repo.run("Use the folder", ["-w", "m.py"], 'cp "$CUES/m.py" .; git commit -qam Mine').done;
  expect([result.outcome, result.notes, repo.read("m.py")]).toEqual(["landed", undefined, after]);
});

test("a longer stash that is applied, and then edited around, does not land", async () => {
  const repo = scratchRepo({ "m.py": before });
  repo.write({ "m.py": `# one\n# two\n# three\n${before}` });
  repo.sh("git stash -q");
  const task = await repo.claim("Return 3", ["-w", "m.py"]);
  repo.sh("git stash apply -q", task.workspace);
  repo.write({ "m.py": repo.read("m.py", task.workspace).replace("return 2", "return 3") }, task.workspace);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("m.py")).toBe(before.replace("return 2", "return 3"));
});

test("merging a fork's upstream is the agent's work, though its branch has the target's name", async () => {
  const repo = scratchRepo({ "a.txt": "a\n" });
  repo.sh("git clone -q . ../up; cd ../up; echo new > lib.txt; git add -A; git commit -qm Up");
  repo.sh("git remote add upstream ../up; git fetch -q upstream");
  const result = await repo.run("Merge upstream", ["-w", "*.txt"], "git merge -q upstream/main; echo uses >> a.txt")
    .done;
  expect([result.outcome, repo.read("lib.txt")]).toEqual(["landed", "new\n"]);
  expect(result.notes.join()).toContain("upstream/main");
});
