import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeByRule } from "../../../src/conflicts/rules/mechanical.js";
import { mapSides } from "../../../src/conflicts/rules/sides.js";

function merge(path: string, file: string, current: string, incoming: string) {
  return mergeByRule(
    path,
    mapSides({ base: "", current, incoming }, (part) => file.replace("§", part)),
  ).then((result) => result?.text);
}

// biome-ignore format: one case reads best on one line
test.each([
  ["a.rs", "use a::A;\n§use z::Z;\n", "use t::T;\n", "#[cfg(test)]\n"],
  ["a.ts", 'import a from "a";\n§import z from "z";\n', 'import t from "t";\n', "// @ts-expect-error\n"],
  ["a.ts", 'import {\n  a,\n§  z,\n} from "m";\n', "  t,\n", "  // @ts-expect-error\n"],
  ["a.go", 'package a\n\nimport (\n\t"a"\n§\t"z"\n)\n', '\t"t"\n', "\t//nolint:depguard\n"],
  ["a.py", "import a\n§", "import t\n", "\n# Plugins\nimport b\n"],
  ["a.py", "import a\n§import z\n", "import t\n", "# isort: off\nimport b\n"],
  ["a.py", "if TYPE_CHECKING:\n    import a\n§", "    import t\n", "import b\n"],
  ["a.js", "function a() {}\n§", "\nfunction t() {}\n", "\n// Helpers for tests\n\nfunction b() {}\n"],
  ["a.js", "function a() {}\n§", "function t() {}\n", "/* eslint-disable no-empty */\nfunction b() {}\n"],
  ["a.rs", "fn a() {}\n§fn z() {}\n", "fn t() {}\n", "fn b() {}\n/// About z.\n"],
  ["CHANGELOG.md", "## Unreleased\n\n- A\n§", "  - Detail of A\n", "- B\n"],
])("in %s %j, %j goes above %j whichever side added it", async (path, file, upper, lower) => {
  const merged = file.replace("§", upper + lower);
  expect([await merge(path, file, upper, lower), await merge(path, file, lower, upper)]).toEqual([merged, merged]);
});

const exported = '{"exports": {".": {"import": "./i.js"§}}}\n';

// biome-ignore format: one case reads best on one line
test.each([
  ["a side-effect import", "a.mjs", '§import m from "m";\n', 'import "dotenv/config";\n', 'import db from "db";\n'],
  ["a bare require", "a.js", '§const m = require("m");\n', 'require("reflect");\n', 'const db = require("db");\n'],
  ["a blank import", "a.go", 'package a\n\nimport (\n\t"a"\n§)\n', '\t_ "pq"\n', '\t"os"\n'],
  ["a future import", "a.py", "§import m\n", "from __future__ import annotations\n", "import a\n"],
  ["a star import", "a.py", "import m\n§", "from a import *\n", "from b import c\n"],
  ["two attributes for one import", "a.rs", "use a::A;\n§use z::Z;\n", "#[cfg(test)]\n", "use b::B;\n#[cfg(unix)]\n"],
  ["export conditions", "package.json", exported, ', "require": "./r.js"', ', "default": "./d.js"'],
  ["import conditions", "package.json", '{"imports": {"#a": {§}}}', '"node": "./n.js"', '"worker": "./w.js"'],
  ["patterns that are tried in turn", "jest.config.json", '{"moduleNameMapper": {§}}', '"^@/(.*)$": "a"', '"^@/x$": "b"'],
  ["fields of a dataclass", "a.py", "@dataclass\nclass A:\n    a: int\n§", "    b: int\n", "    c: int\n"],
  ["fields of a generated constructor", "A.java", "@AllArgsConstructor\nclass A {\n§}\n", "  int b;\n", "  int c;\n"],
  ["members of an enum", "a.py", "class A(Enum):\n    A = auto()\n§", "    B = auto()\n", "    C = auto()\n"],
  ["constants with one value", "a.py", "class A(Base):\n    A = 1\n§", "    B = 2\n", "    C = 2\n"],
  ["constants with one value", "A.java", "class A {\n§}\n", "  static final int B = 2;\n", "  static final int C = 2;\n"],
  ["constants with one value", "a.go", "package a\n§", 'const B Role = "x"\n', 'const C Role = "x"\n'],
  ["numbered entries", "CHANGELOG.md", "1. A\n§", "2. B\n", "2. C\n"],
  ["details of one entry, each followed by an entry", "CHANGELOG.md", "- A\n§", "  - a\n- B\n", "  - b\n- C\n"],
])("declines %s in %s", async (_, path, file, one, other) => {
  expect([await merge(path, file, one, other), await merge(path, file, other, one)]).toEqual([undefined, undefined]);
});

test("a name does not join an import that the other side made conditional", async () => {
  const file = (text: string) => `use a::A;\n${text}\n`;
  const sides = { base: "use m::{A1};", current: "use m::{A1, B};", incoming: "#[cfg(test)]\nuse m::{A1};" };
  expect(await mergeByRule("a.rs", mapSides(sides, file))).toBeUndefined();
});

// biome-ignore format: one case reads best on one line
test.each([
  ["subpaths", "package.json", '{"exports": {".": "./i.js"§}}', ', "./a": "./a.js"', ', "./b": "./b.js"'],
  ["translations", "en.json", '{"exports": {"_": "Exports"§}}', ', "a": "A"', ', "b": "B"'],
  ["an import map", "deno.json", '{"imports": {"_": "./i.js"§}}', ', "a": "./a.js"', ', "b": "./b.js"'],
  ["imports under a heading", "a.ts", 'import x from "x";\n\n// Local\n§import z from "z";\n', 'import a from "a";\n', 'import b from "b";\n'],
  ["imports below a side-effect import", "a.ts", 'import "x";\n§', 'import y from "y";\n', 'import z from "z";\n'],
  ["imports with their own attributes", "a.rs", "use a::A;\n§", "#[cfg(test)]\nuse b::B;\n", "#[cfg(unix)]\nuse c::C;\n"],
  ["documented tests", "A.java", "class A {\n§}\n", "  /** B. */\n  @Test\n  void b() {}\n\n", "  /** C. */\n  @Test\n  void c() {}\n\n"],
  ["keyword-only fields", "a.py", "@dataclass(kw_only=True)\nclass A:\n    a: int\n§", "    b: int\n", "    c: int\n"],
])("still merges %s in %s", async (_, path, file, upper, lower) => {
  expect(await merge(path, file, lower, upper)).toBe(file.replace("§", upper + lower));
});

/** A kind of file in which each item has a name, and marks that belong to it stand above or below it. */
interface Format {
  path: string;
  item(name: string): string;
  marks: ((id: string) => string)[];
  marksFollow?: boolean;
  file?(body: string): string;
}

const slashes = (id: string) => `// ${id}`;
const inClass = (body: string) => `class A {\n${body}}\n`;

// biome-ignore format: one format reads best on one line
const formats: Record<string, Format> = {
  "Rust imports": { path: "a.rs", item: (it) => `use m::${it};`, marks: [(id) => `#[cfg(${id})]`, (id) => `/// ${id}`] },
  "Rust functions": { path: "a.rs", item: (it) => `fn ${it}() {}`, marks: [(id) => `#[cfg(${id})]`, (id) => `/// ${id}`] },
  "TypeScript imports": { path: "a.ts", item: (it) => `import ${it} from "${it}";`, marks: [(id) => `// @ts-ignore ${id}`, slashes] },
  "TypeScript names": { path: "a.ts", item: (it) => `  ${it},`, marks: [slashes], file: (body) => `import {\n${body}} from "m";\n` },
  "TypeScript methods": { path: "a.ts", item: (it) => `  ${it}() {}`, marks: [(id) => `  @${id}`, (id) => `  /** ${id} */`], file: inClass },
  "Python imports": { path: "a.py", item: (it) => `import ${it}`, marks: [(id) => `# ${id}`] },
  "Python functions": { path: "a.py", item: (it) => `def ${it}(): pass`, marks: [(id) => `@${id}`, (id) => `# ${id}`] },
  "Go imports": { path: "a.go", item: (it) => `\t"${it}"`, marks: [slashes], file: (body) => `package a\nimport (\n${body})\n` },
  "Go functions": { path: "a.go", item: (it) => `func ${it}() {}`, marks: [(id) => `//go:${id}`, slashes], file: (body) => `package a\n${body}` },
  "Java imports": { path: "A.java", item: (it) => `import m.${it};`, marks: [slashes] },
  "Java methods": { path: "A.java", item: (it) => `  void ${it}() {}`, marks: [(id) => `  @${id}`, (id) => `  /** ${id} */`], file: inClass },
  "JSON keys": { path: "a.json", item: (it) => `  "${it}": 1,`, marks: [slashes], file: (body) => `{\n${body}}\n` },
  "changelog entries": { path: "NEWS.md", item: (it) => `- ${it}`, marks: [(id) => `  - ${id}`, (id) => `  ${id}`], marksFollow: true },
  "changelog headings": { path: "NEWS.md", item: (it) => `### ${it}`, marks: [(id) => `- ${id}`], marksFollow: true },
};

/** What one side adds to each of two items: marks for it, and new items before it, which have marks of their own. */
const marks = fc.array(fc.nat(1), { maxLength: 1 });
const edits = fc.array(fc.record({ marks, before: fc.array(marks, { maxLength: 2 }) }), { minLength: 2, maxLength: 2 });
type Edits = { marks: number[]; before: number[][] }[];

/** Items are named `item…`. A mark is named `mark…_of_item…`, so that a merge shows whether it kept its owner. */
function render(format: Format, side: string, edits: Edits): string {
  const block = (name: string, kinds: number[]) => {
    const lines = kinds.map((kind) => format.marks[kind % format.marks.length](`mark${side}_of_${name}`));
    return format.marksFollow ? [format.item(name), ...lines] : [...lines, format.item(name)];
  };
  const lines = edits.flatMap(({ marks, before }, place) => [
    ...before.flatMap((kinds, index) => block(`item${place}${index}${side}`, kinds)),
    ...block(`item${place}9`, marks),
  ]);
  const body = [format.item("item"), ...lines, ""].join("\n");
  return format.file?.(body) ?? body;
}

const seeded = { seed: 14, numRuns: 60 * Number(process.env.AMBIT_TEST_RUNS ?? 1) };
const namesIn = (text: string) => text.split("\n").flatMap((line) => /(mark\w_of_)?item\w*/.exec(line)?.[0] ?? []);

test.each(Object.entries(formats))("a merge of %s keeps each line's owner, or declines", async (_, format) => {
  const base = render(format, "", Array(2).fill({ marks: [], before: [] }));
  let merges = 0;
  const property = fc.asyncProperty(edits, edits, async (mine, theirs) => {
    const [current, incoming] = [render(format, "c", mine), render(format, "i", theirs)];
    const result = await mergeByRule(format.path, { base, current, incoming });
    if (!result) return;
    merges++;
    const names = namesIn(result.text);
    expect(names.toSorted()).toEqual([...new Set([...namesIn(current), ...namesIn(incoming)])].sort());
    let owner = "";
    for (const name of format.marksFollow ? names : names.toReversed()) {
      if (name.startsWith("item")) owner = name;
      else expect(name.split("_of_")[1], result.text).toBe(owner);
    }
  });
  await fc.assert(property, seeded);
  expect(merges).toBeGreaterThan(3);
});

test("export conditions are merged only where the sides leave no choice of order", async () => {
  const all = ["types", "worker", "node", "import", "require", "default"];
  const file = (keys: string[]) => JSON.stringify({ exports: Object.fromEntries(keys.map((key) => [key, key])) });
  const owners = fc.array(fc.constantFrom("base", "current", "incoming"), { minLength: 6, maxLength: 6 });
  let merges = 0;
  const property = fc.asyncProperty(owners, async (owner) => {
    const sides = mapSides({ base: "base", current: "current", incoming: "incoming" }, (side) =>
      file(all.filter((_, index) => owner[index] === "base" || owner[index] === side)),
    );
    const result = await mergeByRule("package.json", sides);
    if (result) merges++;
    expect([undefined, file(all)]).toContain(result?.text);
  });
  await fc.assert(property, seeded);
  expect(merges).toBeGreaterThan(3);
});
