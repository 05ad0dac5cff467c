import { expect, test } from "vitest";
import { entriesMovedIntoRelease, isChangelog } from "../../../src/conflicts/rules/changelog.js";
import { mergeByRule } from "../../../src/conflicts/rules/mechanical.js";
import { mapSides } from "../../../src/conflicts/rules/sides.js";
import { verifyMerge } from "../../../src/conflicts/rules/verify.js";

/** A file with `§` where the sides differ, then what stands there in base, current, incoming and the merge. */
type Case = [path: string, file: string, base: string, current: string, incoming: string, merged?: string];

const SETEXT = "§1.0.0 / 2020-01-01\n==================\n\n  * First\n";
const KEEP = "# Changelog\n\n§## [1.0.0]\n\n### Added\n\n- First\n";

// biome-ignore format: one case reads best on one line
const MERGED: Record<string, Case[]> = {
  imports: [
    ["a.ts", 'import a from "a";\n§\nrun();\n', "", 'import b from "b";\n', 'import c from "c";\n', 'import b from "b";\nimport c from "c";\n'],
    ["a.ts", 'import { § } from "m";\n', "a, z", "a, b, z", "a, c, z", "a, b, c, z"],
    ["a.ts", 'import {\n  a,\n§} from "m";\n', "", "  b,\n", "  c,\n", "  b,\n  c,\n"],
    ["a.js", "§\nrun();\n", "", "import {\n  b,\n} from 'b';\n", "import {\n  c,\n} from 'c';\n", "import {\n  c,\n} from 'c';\nimport {\n  b,\n} from 'b';\n"],
    ["a.py", "from m import §\n", "z", "z, b", "z, c", "z, c, b"],
    ["a.py", "# Why.\nimport a\n§", "", "import b\nimport c\n", "import c\nimport d\n", "import b\nimport c\nimport d\n"],
    ["a.go", 'package a\n\nimport (\n\t"fmt"\n§)\n', "", '\t"io"\n', '\t"os"\n', '\t"io"\n\t"os"\n'],
    ["a.rs", "use m::{§};\n", "A, B", "A, B, C", "A, B, D", "A, B, C, D"],
  ],
  declarations: [
    ["a.js", "function a() {\n}\n§", "", "\nfunction b() {\n}\n", "\nfunction c() {\n}\n", "\nfunction c() {\n}\n\nfunction b() {\n}\n"],
    ["A.java", "class A {\n  int a;\n§}\n", "", "  int b;\n", "  int c;\n", "  int c;\n  int b;\n"],
    ["a.py", "class A:\n    a = 1\n§", "", "    b = 2\n", "c = 3\n", "    b = 2\nc = 3\n"],
    ["a.go", "§", "", "package a\n\nfunc b() {\n}\n", "package a\n\nfunc c() {\n}\n", "package a\n\nfunc c() {\n}\n\nfunc b() {\n}\n"],
  ],
  changelog: [
    ["CHANGES.rst", "Version 2.0\n=======\n\nUnreleased\n\n-   Old\n§\n\nVersion 1.0\n=======\n", "", "-   B\n    more\n", "-   C\n", "-   C\n-   B\n    more\n"],
    ["History.md", SETEXT, "", "unreleased\n==========\n\n  * B\n\n", "unreleased\n==========\n\n  * C\n\n", "unreleased\n==========\n\n  * C\n  * B\n\n"],
    ["CHANGELOG.md", KEEP, "", "## Unreleased\n\n### Added\n\n- B\n\n", "## Unreleased\n\n### Fixed\n\n- C\n\n", "## Unreleased\n\n### Fixed\n\n- C\n\n### Added\n\n- B\n\n"],
    ["NEWS.md", "## Unreleased\n\n§- A\n\n- Z\n", "", "- B\n\n", "- C\n\n", "- C\n\n- B\n\n"],
  ],
  json: [
    ["package.json", '{\n\t"deps": {\n\t\t"a": "1"§\n\t}\n}\n', "", ',\n\t\t"b": "1"', ',\n\t\t"c": "1"', ',\n\t\t"b": "1",\n\t\t"c": "1"'],
    ["a.json", "{§}\n", '"z": 1, "a": 1', '"z": 2, "a": 1, "b": 1', '"y": 1.0, "z": 1', '"y": 1.0, "z": 2, "b": 1'],
    ["tsconfig.json", '{\n  // Why.\n  "a": 1§\n}\n', "", ',\n  "d": {"b": 1}', ',\n  "d": {"c": 1}', ',\n  "d": {"b": 1, "c": 1}'],
  ],
};

// biome-ignore format: one case reads best on one line
const DECLINED: Record<string, Case> = {
  "an import that one side deletes and the other edits": ["a.ts", "§run();\n", 'import { a } from "m";\n', "", 'import { a, b } from "m";\n'],
  "a name that one side takes out": ["a.py", "from m import §\n", "a, b", "a", "a, b, c"],
  "one name from two modules": ["a.ts", "§", "", 'import a from "a";\n', 'import a from "b";\n'],
  "two functions of one name": ["a.py", "x = 1\n§", "", "def a():\n    return 1\n", "def a():\n    return 2\n"],
  "statements in a function": ["a.js", "function a() {\n§}\n", "", "  const b = 1;\n", "  const c = 1;\n"],
  "top-level statements": ["a.js", "a();\n§", "", "b();\n", "c();\n"],
  "numbered constants": ["a.go", "package a\nconst (\n\tA = iota\n§)\n", "", "\tB\n", "\tC\n"],
  "a release against an entry": ["CHANGELOG.md", "## Unreleased\n\n§- A\n", "", "- B\n", "## 1.1.0\n\n"],
  "a renamed heading against an entry": ["CHANGELOG.md", "§- A\n", "## Unreleased\n", "## Unreleased\n- B\n", "## Spring\n"],
  "two spellings of a heading": ["CHANGELOG.md", KEEP, "", "## Unreleased\n\n- B\n\n", "## [Unreleased]\n\n- C\n\n"],
  "prose": ["CHANGELOG.md", "# Log\n\n§", "", "One.\n", "Two.\n"],
  "a list in another document": ["README.md", "- A\n§", "", "- B\n", "- C\n"],
  "one key": ["a.json", '{"a": §}', "1", "2", "3"],
  "a deleted key that the other side edits": ["a.json", "{§}", '"a": {"b": 1}', "", '"a": {"b": 2}'],
  "an array": ["a.json", '{"a": [§]}', "1", "1, 2", "1, 3"],
  "a lockfile": ["web/package-lock.json", "{§}", "", '"a": 1', '"b": 1'],
};

function fill([, file, base, current, incoming]: Case) {
  return mapSides({ base, current, incoming }, (part) => file.replace("§", part));
}

test.each(Object.entries(MERGED).flatMap(([rule, cases]) => cases.map((it) => [rule, it[0], it] as const)))(
  "merges %s in %s",
  async (rule, path, example) => {
    const windows = (text: string) => text && `\uFEFF${text.replaceAll("\n", "\r\n").replace(/\r\n$/, "")}`;
    for (const form of [(text: string) => text, windows]) {
      const text = form(example[1].replace("§", example[5] ?? ""));
      expect(await mergeByRule(path, mapSides(fill(example), form))).toEqual({ text, rules: [rule] });
    }
  },
);

test.each(Object.entries(DECLINED))("declines %s", async (_, example) => {
  expect(await mergeByRule(example[0], fill(example))).toBeUndefined();
});

test("a file is not merged if one of its conflicts has no rule", async () => {
  const file = (name: string) => `import ${name}\n\n\nx = "${name}"\n`;
  const sides = { base: '\n\nx = ""\n', current: file("a"), incoming: file("b") };
  expect(await mergeByRule("a.py", sides)).toBeUndefined();
});

test.each([
  ["at the top of a list", `Unreleased\n==========\n\n§  * Old\n    - detail\n\n${SETEXT.slice(1)}`, "  * N\n"],
  ["under a subheading", "# Unreleased Changes\n\n## Fixes\n\n§- Old\n\n    Detail\n\n1.0.0\n=====\n", "- N\n"],
  ["above an indented list", "Unreleased\n==========\n\n§  * Old\n", "* N\n"],
  ["under a heading that each opens", SETEXT, "Unreleased\n==========\n\n  * N\n\n"],
  ["at the end", `${SETEXT.slice(1)}§`, "  * N\n"],
])("ten tasks each add an entry %s", async (_, file, addition) => {
  const base = file.replace("§", "");
  const task = (number: number) => file.replace("§", addition.replace("N", `Task ${number}`));
  let target = task(0);
  for (let number = 1; number < 10; number++) {
    target = (await mergeByRule("History.md", { base, current: task(number), incoming: target }))?.text ?? "";
  }
  expect(target.match(/(?<=Task )\d/g)?.join("")).toBe("0123456789");
  expect(target.match(/Unreleased/g)?.length ?? 1).toBe(1);
});

test("verification rejects a lost line, a restored line, an extra line and broken code", async () => {
  const sides = { base: "a = 1\nb = 1\n", current: "a = 1\nc = 1\n", incoming: "a = 1\nb = 1\nd = 1\n" };
  const good = "a = 1\nc = 1\nd = 1\n";
  expect(await verifyMerge("a.py", sides, good)).toBe(true);
  for (const bad of ["a = 1\nc = 1\n", `${good}b = 1\n`, `${good}e = 1\n`, `${good}(\n`]) {
    expect(await verifyMerge("a.py", sides, bad)).toBe(false);
  }
});

test.each([
  ["## Unreleased\n", "## 1.1.0\n"],
  ["## Unreleased\n", "## Unreleased\n\n## [1.1.0] - 2020-01-01\n"],
  ["Version 1.1\n-----------\n\nUnreleased\n", "Version 1.1\n-----------\n\nReleased 2020-01-01\n"],
])("an unreleased entry ends up under a release when %j becomes %j", (open, cut) => {
  const [list, longer] = ["\n- A\n- B\n", "\n- A\n- B\n- New\n"];
  const sides = { base: open + list, current: open + longer, incoming: cut + list };
  expect(entriesMovedIntoRelease(sides, cut + longer)).toEqual(["- New"]);
  expect(entriesMovedIntoRelease({ ...sides, incoming: open + list }, open + longer)).toEqual([]);
  expect(entriesMovedIntoRelease({ ...sides, incoming: cut + longer }, cut + longer)).toEqual([]);
});

test("changelogs are recognized by their file names", () => {
  expect(["History.md", "docs/CHANGES.rst", "CHANGELOG", "history.ts", "README.md"].filter(isChangelog)).toHaveLength(
    3,
  );
});
