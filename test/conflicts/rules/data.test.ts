import fc from "fast-check";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { parse as parseYaml, stringify as toYaml } from "yaml";
import { newDuplicates } from "../../../src/conflicts/rules/duplicates.js";
import { mergeByRule } from "../../../src/conflicts/rules/mechanical.js";
import { verifyMerge } from "../../../src/conflicts/rules/verify.js";

const merge = async (path, base, current, incoming) => (await mergeByRule(path, { base, current, incoming }))?.text;
const lines = (...all) => all.map((line) => `${line}\n`).join("");
const project = (list) => `[project]\nname = "shop"\ndependencies = ${list}\n`;
const block = (...items) => `[\n${lines(...items.map((item) => `    ${item}`))}]`;
const goMod = (...statements) => ["module shop\n", "go 1.22\n", ...statements].join("\n");
const required = (...modules) => `require (\n${lines(...modules.map((it) => `\t${it}`))})\n`;

const crate = '# The shop.\n[package]\nname = "shop"\n';
const deps = `${crate}\n[dependencies]\n# Pinned.\nlog   = "=0.4"  # see the tracker\n`;

/** Each has a path, the base, the current side, the incoming side, and their merge. */
const merges = {
  "TOML keys at one place, in sorted order": [
    "Cargo.toml",
    deps,
    `${deps}# Fast.\nrand = "1"\n`,
    `${deps}serde = { version = "1" }\n`,
    `${deps}# Fast.\nrand = "1"\nserde = { version = "1" }\n`,
  ],
  "the first keys of a TOML table that did not exist": [
    "Cargo.toml",
    crate,
    `${crate}\n[dependencies]\na = "1"\n`,
    `${crate}\n[dependencies]\nb = "1"\n`,
    `${crate}\n[dependencies]\na = "1"\nb = "1"\n`,
  ],
  "one TOML table that was started at two places": [
    "Cargo.toml",
    "[package]\n\n[lib]\n",
    '[package]\n\n[lib]\n\n[dependencies]\na = "1"\n',
    '[package]\n\n[dependencies]\nb = "1"\n\n[lib]\n',
    '[package]\n\n[dependencies]\na = "1"\nb = "1"\n\n[lib]\n',
  ],
  "a TOML key, which stays above the other side's table": [
    "a.toml",
    "z = 1\n",
    "z = 1\ny = 2\n",
    "z = 1\n\n[t]\nx = 3\n",
    "z = 1\ny = 2\n\n[t]\nx = 3\n",
  ],
  "a key, which stays above the other side's heading": [
    "a.toml",
    "a = 1\n",
    "a = 1\nd = 1\n",
    "a = 1\n\n# Optional\nc = 1\n",
    "a = 1\nd = 1\n\n# Optional\nc = 1\n",
  ],
  "a new first key, which keeps its comment": [
    "a.yml",
    "b: 1\n",
    "# About x.\nx: 1\nb: 1\n",
    "y: 1\nb: 1\n",
    "# About x.\nx: 1\ny: 1\nb: 1\n",
  ],
  "a changed value beside a removed key": ["a.toml", "a = 1\nb = 2\n", "a = 3\nb = 2\n", "a = 1\n", "a = 3\n"],
  "requirements on one line": [
    "pyproject.toml",
    project("['click']  # few"),
    project("['click', 'rich']  # few"),
    project("['attrs>=2', 'click']  # few"),
    project("['attrs>=2', 'click', 'rich']  # few"),
  ],
  "the first requirements": [
    "pyproject.toml",
    project("[]"),
    project(block('"a",')),
    project(block('"b",')),
    project(block('"a",', '"b",')),
  ],
  "requirements that one side spread over lines": [
    "pyproject.toml",
    project('["b"]'),
    project(block("# Why.", '"a",  # old', '"b",')),
    project('["b>=2", "c"]'),
    project(block("# Why.", '"a",  # old', '"b>=2",', '"c",')),
  ],
  "requirements with no comma after the last": [
    "pyproject.toml",
    project(block('"a"  # one')),
    project(block('"a",  # one', '"c"')),
    project(block('"a",  # one', '"b"')),
    project(block('"a",  # one', '"b",', '"c"')),
  ],
  "requirements of a new group": [
    "pyproject.toml",
    project("[]"),
    `${project("[]")}\n[dependency-groups]\ndev = ["pytest"]\n`,
    `${project("[]")}\n[dependency-groups]\ndev = [{ include-group = "lint" }]\n`,
    `${project("[]")}\n[dependency-groups]\ndev = [{ include-group = "lint" }, "pytest"]\n`,
  ],
  "YAML jobs at one place": [
    "ci.yml",
    "jobs:\n  lint: 1\n",
    "jobs:\n  lint: 1\n\n  # Slow.\n  test:\n    run: |\n      a && b\n",
    "jobs:\n  lint: 1\n\n  docs: {a: 1}  # new\n",
    "jobs:\n  lint: 1\n\n  docs: {a: 1}  # new\n\n  # Slow.\n  test:\n    run: |\n      a && b\n",
  ],
  "the first YAML keys of a map": ["a.yml", "env:\n", "env:\n  A: 1\n", "env:\n  B: 2\n", "env:\n  A: 1\n  B: 2\n"],
  "one JSON map that was started at two places": [
    "package.json",
    '{\n  "name": "x"\n}\n',
    '{\n  "name": "x",\n  "dependencies": {\n    "a": "1"\n  }\n}\n',
    '{\n  "dependencies": {\n    "b": "1"\n  },\n  "name": "x"\n}\n',
    '{\n  "dependencies": {\n    "a": "1",\n    "b": "1"\n  },\n  "name": "x"\n}\n',
  ],
  "Go modules that turn a line into a block": [
    "go.mod",
    goMod("require x.io/b v1.0.0 // old\n"),
    goMod(required("// Why.", "x.io/a v1.0.0", "x.io/b v1.0.0 // old")),
    goMod(required("x.io/b v1.0.0 // old", "x.io/c/v2 v2.0.0")),
    goMod(required("// Why.", "x.io/a v1.0.0", "x.io/b v1.0.0 // old", "x.io/c/v2 v2.0.0")),
  ],
  "the first Go modules, with their replacements": [
    "go.mod",
    goMod(),
    goMod("require x.io/b v1.0.0\n", "replace x.io/b => ./b\n"),
    goMod("require x.io/a v1.0.0\n", "replace x.io/a => ./a\n"),
    goMod(required("x.io/a v1.0.0", "x.io/b v1.0.0"), "replace x.io/a => ./a\n", "replace x.io/b => ./b\n"),
  ],
  "direct and indirect Go modules": [
    "go.mod",
    goMod(required("a.io v1.0.0"), required("m.io v1.0.0 // indirect", "n.io v1.0.0 // indirect")),
    goMod(required("a.io v1.0.0", "m.io v1.0.0"), required("n.io v1.0.0 // indirect", "z.io v1.0.0 // indirect")),
    goMod(required("a.io v1.0.0", "b.io v1.0.0"), required("m.io v1.0.0 // indirect", "n.io v1.1.0 // indirect")),
    goMod(
      required("a.io v1.0.0", "b.io v1.0.0", "m.io v1.0.0"),
      required("n.io v1.1.0 // indirect", "z.io v1.0.0 // indirect"),
    ),
  ],
  "an indirect Go module that stands among the direct ones": [
    "go.mod",
    goMod(required("a.io v1.0.0")),
    goMod(required("a.io v1.0.0", "b.io v1.0.0 // indirect")),
    goMod(required("a.io v1.0.0", "c.io v1.0.0")),
    goMod(required("a.io v1.0.0", "b.io v1.0.0 // indirect", "c.io v1.0.0")),
  ],
  "a removed Go module beside a new version of Go": [
    "go.mod",
    goMod("require a.io v1.0.0\n"),
    goMod(),
    goMod("require a.io v1.0.0\n").replace("1.22", "1.23"),
    goMod().replace("1.22", "1.23"),
  ],
};

describe.each([
  ["LF", (text) => text],
  ["CRLF and a byte order mark", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["no final line break", (text) => text.trimEnd()],
])("in a file with %s", (_, saved) => {
  test.each(Object.entries(merges))("a rule merges %s, and keeps every other byte", async (_, [path, ...texts]) => {
    const [base, current, incoming, expected] = texts.map(saved);
    expect(await merge(path, base, current, incoming)).toBe(expected);
  });
});

test.each([
  ["one TOML key with two values", "a.toml", "", "a = 1\n", "a = 2\n"],
  ["one crate as a key and as a table", "Cargo.toml", "[d]\n", '[d]\na = "1"\n', '[d]\n[d.a]\nversion = "2"\n'],
  [
    "tables of one TOML list",
    "a.toml",
    "[[b]]\nn = 1\n",
    "[[b]]\nn = 1\n[[b]]\nn = 2\n",
    "[[b]]\nn = 1\n[[b]]\nn = 3\n",
  ],
  ["items of a list without names", "a.toml", project('["a"]'), project('["a", "b"]'), project('["a", "c"]')],
  ["one package in two spellings", "pyproject.toml", project("[]"), project('["A_b>1"]'), project('["a-b>2"]')],
  ["a key that one side removed and one changed", "a.yml", "a: 1\nb: 1\n", "b: 1\n", "a: 2\nb: 1\n"],
  ["steps of a workflow", "ci.yml", "steps:\n  - a\n", "steps:\n  - a\n  - b\n", "steps:\n  - a\n  - c\n"],
  ["an anchor beside another new key", "a.yml", "a: 1\n", "a: 1\nb: &x 1\n", "a: 1\nc: 2\n"],
  [
    "a merge key beside another new key",
    "a.yml",
    ...["", "  <<: *x\n", "  k: 2\n"].map((it) => `a: &x\n  k: 1\nb:\n${it}`),
  ],
  ["a new alias of a changed anchor", "a.yml", "a: &x 1\n", "a: &x 2\n", "a: &x 1\nb: *x\n"],
  ["a new alias of a removed anchor", "a.yml", "a: &x 1\n", "a: 1\n", "a: &x 1\nb: *x\n"],
  ["YAML keys with different indents", "a.yml", "a:\n", "a:\n  b:\n", "a:\n    c: 1\n"],
  ["patterns, which are tried in order", "a.yml", "a: 1\n", "a: 1\n^b$: 1\n", "a: 1\n^c$: 1\n"],
  [
    "a comment that would be repeated",
    "a.toml",
    ...["", "a = 1\n", "b = 1\n"].map((it) => `[t]\n# All.\n${it}z = 1\n`),
  ],
  ["line breaks that one side changed", "a.toml", "a = 1\n", "a = 1\r\n", "a = 1\nb = 1\n"],
  ["a comment that would get another table", "a.toml", "[z]\n", "# About y.\n[y]\n[z]\n", "[x]\n[z]\n"],
  [
    "a note that would follow another key",
    "a.yml",
    "m:\n  a: 1\n",
    "m:\n  a: 1\n  b: 1\n  # Of b.\n",
    "m:\n  a: 1\n  c: 1\n",
  ],
  [
    "one crate from two sources",
    "Cargo.toml",
    crate,
    `${crate}[dependencies.a]\ngit = "x"\n`,
    `${crate}[dependencies.a]\nversion = "2"\n`,
  ],
  [
    "one package of Poetry in two spellings",
    "pyproject.toml",
    "",
    '[tool.poetry.dependencies]\nFlask = "1"\n',
    '[tool.poetry.dependencies]\nflask = "2"\n',
  ],
  [
    "a retracted version that would get another reason",
    "go.mod",
    goMod(),
    goMod("retract v1.1.0\n"),
    goMod("// Leaks.\nretract (\n\tv1.0.0\n)\n"),
  ],
  ["a lockfile of an unknown tool", "conda-lock.yml", "", "a: 1\n", "b: 1\n"],
  ["one Go module at two versions", "go.mod", goMod(), goMod("require a.io v1.0.0\n"), goMod(required("a.io v1.1.0"))],
])("a conflict remains for %s", async (_, path, base, current, incoming) => {
  expect([await merge(path, base, current, incoming), await merge(path, base, incoming, current)]).toEqual([
    undefined,
    undefined,
  ]);
});

test.each([
  ["a.yml", "t:\n  - a: 1\n    b: 1\n    a: 2\n", ["t.0.a"]],
  ["a.toml", "[t]\na = 1\nb = 1\na = 2\n", ["t.a"]],
  ["a.toml", "[t]\n[u]\n[t]\n", ["t"]],
  ["pyproject.toml", project('["A_b>1", "c", "a-b>2"]'), ["project.dependencies.a-b"]],
  ["pyproject.toml", project(`["a>1; os_name == 'nt'", "a>2; os_name != 'nt'"]`), []],
  ["go.mod", goMod("require a.io v1.0.0\n", required("a.io v1.1.0 // indirect")), ["require.a.io"]],
])("in %s, a key that a clean merge has twice is found, unless a side had it twice", async (path, merged, names) => {
  expect(await newDuplicates(path, { current: "", incoming: "" }, merged)).toEqual(names);
  expect(await newDuplicates(path, { current: merged, incoming: "" }, merged)).toEqual([]);
});

test("a merge is refused if it has every line, but a key stands under another table", async () => {
  const sides = { base: "[a]\n", current: "[a]\nx = 1\n", incoming: "[a]\n[b]\n" };
  expect(await verifyMerge("a.toml", sides, "[a]\nx = 1\n[b]\n")).toBe(true);
  expect(await verifyMerge("a.toml", sides, "[a]\n[b]\nx = 1\n")).toBe(false);
});

const names = ["a", "b", "c", "d"];
const version = fc.constantFrom(undefined, 1, 2);
/** For each name: its version in the base, and in each side. A side leaves most of them alone. */
const histories = fc.array(
  fc.tuple(version, version, version, fc.constantFrom("current", "incoming", "incoming", "both")),
  {
    minLength: names.length,
    maxLength: names.length,
  },
);
const pairs = (matches) => Object.fromEntries([...matches].map(([, name, number]) => [name, Number(number)]));

test.each([
  ["a.json", (map) => JSON.stringify({ map }, null, 2), (text) => JSON.parse(text).map],
  ["a.yml", (map) => toYaml({ map }), (text) => parseYaml(text).map],
  ["a.toml", (map) => toToml({ map }), (text) => parseToml(text).map],
  [
    "pyproject.toml",
    (map) => {
      const items = Object.entries(map).map(([name, number]) => `"${name}==${number}"`);
      return project(items.length % 2 ? `[${items.join(", ")}]` : block(...items.map((it) => `${it},`)));
    },
    (text) => pairs(String(parseToml(text).project.dependencies).matchAll(/(\w)==(\d)/g)),
  ],
  [
    "go.mod",
    (map) => {
      const items = Object.entries(map).map(([name, n]) => `${name}.io v${n}.0.0${n > 1 ? " // indirect" : ""}`);
      return goMod(items.length === 1 ? `require ${items}\n` : required(...items));
    },
    (text) => pairs(text.matchAll(/(\w)\.io v(\d)/g)),
  ],
])(
  "in %s, the rule gives the merge of the values, and declines only two values of a key",
  async (path, write, read) => {
    const property = fc.asyncProperty(histories, async (drawn) => {
      const rows = drawn.map(([base, current, incoming, who]) => [
        base,
        who === "incoming" ? base : current,
        who === "current" ? base : incoming,
      ]);
      // One key always stays, so that the map is never empty.
      const mapOf = (pick) => ({
        ...Object.fromEntries(rows.map((row, index) => [names[index], pick(row)]).filter(([, it]) => it)),
        z: 1,
      });
      const text = await merge(path, ...[0, 1, 2].map((side) => write(mapOf((row) => row[side]))));
      const expected = mapOf(([base, current, incoming]) => (current === base ? incoming : current));
      expect(text && { ...read(text) }).toEqual(rows.some((row) => new Set(row).size === 3) ? undefined : expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  },
);
