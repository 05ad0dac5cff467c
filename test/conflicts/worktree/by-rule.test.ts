import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

/** A task changes a shared file while the user commits another version of it. */
async function collide(path, base, current, incoming, more = {}) {
  const repo = scratchRepo({ [path]: base, ...more });
  const task = await repo.claim("The task's change", ["-s", path], { [path]: current });
  const tip = repo.commit({ [path]: incoming });
  return { repo, task, tip, result: await repo.ambit("land", task.id) };
}

test("a file with CRLF and a BOM is merged by rule and keeps both", async () => {
  const text = (...names) =>
    `\uFEFF${names.map((name) => `import ${name} from "${name}";\r\n`).join("")}\r\nrun();\r\n`;
  const { repo, result } = await collide("a.js", text("a"), text("a", "c"), text("a", "b"));
  expect(result).toMatchObject({ outcome: "landed", merged: [{ path: "a.js", rule: "imports" }] });
  expect(repo.read("a.js")).toBe(text("a", "b", "c"));
});

test("what a rule has merged is checked like any other tree", async () => {
  const config = { "ambit.toml": '[checks]\ntest = "! (grep -q mine a.json && grep -q theirs a.json)"\n' };
  const json = (key) => `{\n  "a": 1${key ? `,\n  "${key}": 2` : ""}\n}\n`;
  const { repo, result, tip } = await collide("a.json", json(), json("mine"), json("theirs"), config);
  expect(result.code).toBe(22);
  expect(repo.tip()).toBe(tip);
});

test("an import that one side deletes and the other edits stays a conflict", async () => {
  const text = (line) => `import a from "a";\n${line}\nrun();\n`;
  const { result } = await collide("a.js", text('import b from "b";\n'), text('import b, { c } from "b";\n'), text(""));
  expect(result).toMatchObject({ code: 20, reconciliation: { conflicts: [{ path: "a.js", kind: "text" }] } });
});

test("an unreleased line does not slip into a release, though git would merge it there", async () => {
  const log = (heading, extra = "") =>
    `# Changes\n\n## ${heading}\n\n- One\n- Two\n- Three\n${extra}\n## 1.0.0\n\n- First\n`;
  const { repo, result, tip } = await collide(
    "CHANGELOG.md",
    log("Unreleased"),
    log("Unreleased", "- Four\n"),
    log("1.1.0"),
  );
  expect(result).toMatchObject({
    code: 20,
    reconciliation: { conflicts: [{ kind: "changelog", detail: expect.stringContaining("Four") }] },
  });
  expect(repo.tip()).toBe(tip);
});

test("a function that both sides add in different places is caught, and lands once it is put right", async () => {
  const base = "function a() {\n  return 1;\n}\n\nfunction b() {\n  return 2;\n}\n";
  const [first, last] = [`function pad() {\n  return 3;\n}\n\n${base}`, `${base}\nfunction pad() {\n  return 4;\n}\n`];
  const { repo, task, result, tip } = await collide("a.js", base, first, last);
  expect(result).toMatchObject({
    code: 20,
    reconciliation: { conflicts: [{ path: "a.js", kind: "duplicate", detail: expect.stringContaining("pad") }] },
  });
  const { workspace } = result.reconciliation;
  repo.sh("echo '// looked at it' >> a.js", workspace);
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: 20, message: expect.stringContaining("pad twice") });
  expect(repo.tip()).toBe(tip);

  repo.sh("sed -i.bak '1s/pad/padLeft/' a.js && rm a.js.bak", workspace);
  expect((await repo.ambit("check", task.id)).code).toBe(0);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
});

test("in a reconciliation, the files that rules can merge are merged already", async () => {
  const repo = scratchRepo({ "a.txt": "base\n", "History.md": "unreleased\n==========\n\n* Old\n" });
  const log = (line) => `unreleased\n==========\n\n* ${line}\n* Old\n`;
  const task = await repo.claim("Mine", ["-w", "a.txt"], { "a.txt": "mine\n", "History.md": log("Mine") });
  repo.commit({ "a.txt": "theirs\n", "History.md": log("Theirs") });
  const { reconciliation } = await repo.ambit("land", task.id);
  expect(reconciliation.conflicts).toEqual([{ path: "a.txt", kind: "text" }]);
  expect(repo.sh("git diff --name-only --diff-filter=U", reconciliation.workspace)).toBe("a.txt");
  expect(repo.read("History.md", reconciliation.workspace)).toMatch(
    /^unreleased\n=+\n\n(\* (Mine|Theirs)\n){2}\* Old\n$/,
  );
});
