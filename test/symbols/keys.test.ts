import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { changedSymbols, judgeSymbols } from "../../src/symbols/judge.js";
import { keyOutline } from "../../src/symbols/keys/outline.js";

const manifest = `{
  "name": "shop",
  "scripts": { "test": "vitest" },
  "dependencies": {
    // Pinned.
    "@types/node": "20",
    "express": "4"
  },
  "peerDependencies": {}
}
`;

const workflow = `# The checks.
name: ci
on: [push]

jobs:
  # Fast.
  lint:
    timeout-minutes: 5
    steps:
      - run: npm run lint

  test:
    script: |
      one

      two
    env:
`;

const withZod = manifest.replace('"4"', '"4",\n    "zod": "3"');
const judge = (path, before, after, mine) => judgeSymbols(path, before, after, { mine, others: [] });

test.each([
  ["a value", manifest.replace('"4"', '"5"'), ["dependencies.express"]],
  ["a new last key, with the comma before it", withZod, ["dependencies.zod"]],
  ["a removed last key", manifest.replace(',\n    "express": "4"', ""), ["dependencies.express"]],
  ["the comment above a key", manifest.replace("Pinned", "Old"), ["dependencies.@types_node"]],
  ["a map on one line", manifest.replace("vitest", "jest"), ["scripts"]],
  ["the first key of an empty map", manifest.replace("{}", '{\n    "a": "1"\n  }'), ["peerDependencies.a"]],
  ["a new map", manifest.replace("{}", '{},\n  "bin": {\n    "a": "1"\n  }'), ["bin.a"]],
  ["a map that became text", manifest.replace(/\{\n {4}\/\/.*?\}/s, '"none"'), ["dependencies"]],
  [
    "the order of keys",
    withZod.replace('"@types/node": "20",\n    "express"', '"express": "4",\n    "@types/node"'),
    ["dependencies"],
  ],
  ["a duplicate key", manifest.replace('"4"', '"4",\n    "express": "5"'), ["dependencies"]],
  ["a blank line", manifest.replace('  "scripts', '\n  "scripts'), []],
  ["a comment after the document", `${manifest}// End\n`, undefined],
  ["a byte order mark", `\uFEFF${manifest}`, undefined],
  ["a syntax error", manifest.replace('"4"', "'4'"), undefined],
])("in JSON, the claim for %s is the narrowest", async (_, after, names) => {
  expect(await changedSymbols("package.json", manifest, after)).toEqual(names);
});

test.each([
  ["an item of a list", workflow.replace("npm run", "pnpm"), ["jobs.lint.steps"]],
  ["a new last item", workflow.replace("run lint\n", "run lint\n      - run: x\n"), ["jobs.lint.steps"]],
  ["a comment after a value", workflow.replace(": 5", ": 5 # enough"), ["jobs.lint.timeout-minutes"]],
  ["the comment above a map", workflow.replace("Fast", "Quick"), ["jobs.lint"]],
  ["a blank line in a text", workflow.replace("one\n\n", "one\n"), ["jobs.test.script"]],
  ["a key that had no value", `${workflow}      CI: 1\n`, ["jobs.test.env.CI"]],
  ["a new job", `${workflow}  build:\n    steps: []\n`, ["jobs.build.steps"]],
  ["a key that moved up a level", workflow.replace("    env", "  env"), ["jobs.test.env", "jobs.env"]],
  ["the comment at the top", workflow.replace("The checks", "Checks"), undefined],
  ["a second document", `${workflow}---\na: 1\n`, undefined],
])("in YAML, the claim for %s is the narrowest", async (_, after, names) => {
  expect(await changedSymbols("ci.yml", workflow, after)).toEqual(names);
});

const crate = `[package]
name = "shop"
version = "1.0.0"

[dependencies]
serde = { version = "1", features = ["derive"] }

# For the docs.
[package.metadata."docs.rs"]
all-features = true

[[bin]]
name = "a"

[bin.extra]
x = 1

[[bin]]
name = "b"
`;

test.each([
  ["a value", crate.replace("1.0.0", "1.0.1"), ["package.version"]],
  ["an inline table", crate.replace("derive", "rc"), ["dependencies.serde"]],
  ["a new key", crate.replace("] }\n", '] }\nlog = "0.4"\n'), ["dependencies.log"]],
  ["a new table", `${crate}\n[features]\nstd = []\n`, ["features.std"]],
  [
    "a table that takes another's key",
    crate.replace("version", "[other]\nversion"),
    ["package.version", "other.version"],
  ],
  ["a table with a dotted name", crate.replace("true", "false"), ["package.metadata.docs.rs.all-features"]],
  ["a table inside a list", crate.replace("x = 1", "x = 2"), ["bin"]],
  ["a list that is spread over the file", `${crate}[lib]\n[[bin]]\n`, undefined],
  ["a duplicate table", `${crate}[package]\n`, undefined],
])("in TOML, the claim for %s is the narrowest", async (_, after, names) => {
  expect(await changedSymbols("Cargo.toml", crate, after)).toEqual(names);
});

test("a trim of TOML keeps the claimed change, and every other line as it was", async () => {
  const mine = crate.replace("1.0.0", "1.0.1");
  const after = mine.replace(/\[dependencies\].*?\n\n/s, "").replace('"b"', '"c"');
  expect(await judge("Cargo.toml", crate, after, ["package"])).toMatchObject({
    undeclared: ["dependencies.serde", "bin"],
    trimmed: mine,
  });
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte order mark", (text) => `\uFEFF${text}`],
  ["no final line break", (text) => text.trimEnd()],
])("a file with %s is judged and trimmed like a clean one", async (_, saved) => {
  const [json, yaml] = [withZod, workflow.replace(": 5", ": 6")];
  expect(await judge("A.JSON", saved(manifest), saved(json.replace("shop", "x")), ["dependencies.zod"])).toEqual({
    undeclared: ["name"],
    wholeFile: false,
    trimmed: saved(json),
  });
  expect(await judge("a.yaml", saved(workflow), saved(yaml.replace("two", "2")), ["jobs.lint"])).toEqual({
    undeclared: ["jobs.test.script"],
    wholeFile: false,
    trimmed: saved(yaml),
  });
});

test("a new key needs a claim, and a claim that leaves a key out does not cover the map's removal", async () => {
  expect(await judge("a.json", manifest, withZod, ["name"])).toMatchObject({
    undeclared: ["dependencies.zod"],
    trimmed: manifest,
  });
  const gone = manifest.replace(/ {2}"dependencies.*?\},\n/s, "");
  const { undeclared, trimmed } = await judge("a.json", manifest, gone, { except: ["dependencies.express"] });
  expect([undeclared, JSON.parse(trimmed).dependencies]).toEqual([["dependencies.express"], { express: "4" }]);
});

test("a name inside a list stands for the list, and a file that is no map has no outline", async () => {
  const { resolve, symbols } = await keyOutline("ci.yml", workflow);
  expect(resolve("jobs.lint.steps.0")).toEqual({ name: "jobs.lint.steps", exists: true });
  expect(resolve("jobs.build")).toEqual({ name: "jobs.build", exists: false });
  expect(symbols.find(({ name }) => name === "jobs.lint")).toMatchObject({ startLine: 7 });
  for (const text of ["[1]", '{"a": 1}', "[".repeat(100_000)])
    for (const path of ["a.json", "a.yml"]) expect(await keyOutline(path, text)).toBeUndefined();
});

const names = ["a", "b", "c"];
const mapOf = (value) => fc.dictionary(fc.constantFrom(...names), value, { minKeys: 1, noNullPrototype: true });
const leaf = fc.oneof(fc.nat(2), fc.constantFrom("x\n\ny\n", [1, 2], null));
const documents = mapOf(fc.oneof(leaf, mapOf(leaf)));

test.each([
  ["a.json", (value) => JSON.stringify(value, null, 2)],
  ["a.yml", (value) => stringify(value, { aliasDuplicateObjects: false })],
])("in %s, no value outside the claim changes unseen or stays after a trim", async (path, write) => {
  const property = fc.asyncProperty(documents, documents, fc.constantFrom(...names), async (old, now, mine) => {
    // A trim that would leave no key at all restores the whole file.
    fc.pre(mine in now || Object.keys(old).some((key) => key !== mine));
    const others = (value) => ({ ...value, [mine]: undefined });
    const { undeclared, trimmed } = await judge(path, write(old), write(now), [mine]);
    expect(others(parse(undeclared.length === 0 ? write(now) : trimmed))).toEqual(others(old));
    expect(parse(trimmed)[mine]).toEqual(now[mine]);
    expect((await judge(path, write(old), write({ ...old, [mine]: now[mine] ?? 0 }), [mine])).undeclared).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

const pyproject = `[project]
dependencies = ["click>=8", 'Flask_Login']  # few

[project.optional-dependencies]
fast = [
    # Wheels.
    "numpy>=1; python_version < '3.12'",
    "numpy>=2; python_version >= '3.12'",
    "orjson",  # optional
]
`;
const spread = (...items) => pyproject.replace(/\["click.*'\]/, `[\n${items.map((it) => `    ${it},\n`).join("")}]`);

test.each([
  ["an item on one line", pyproject.replace("Login'", "Login>1'"), ["project.dependencies.flask-login"]],
  ["a new item that spreads the list", spread('"click>=8"', "'Flask_Login'", '"rich"'), ["project.dependencies.rich"]],
  ["one of a package's two items", pyproject.replace(">=2", ">=3"), ["project.optional-dependencies.fast.numpy"]],
  ["a comment after an item", pyproject.replace("# optional", ""), ["project.optional-dependencies.fast.orjson"]],
  ["a new group", `${pyproject}\n[dependency-groups]\ndev = ["pytest"]\n`, ["dependency-groups.dev.pytest"]],
  ["the comment after the list", pyproject.replace("few", "two"), ["project.dependencies"]],
  ["the order of items", spread("'Flask_Login'", '"click>=8"'), ["project.dependencies"]],
])("in pyproject.toml, the claim for %s is the narrowest", async (_, after, names) => {
  expect(await changedSymbols("pyproject.toml", pyproject, after)).toEqual(names);
});

test("a trim of requirements restores an item in the list's new layout", async () => {
  const after = spread('"click>=9"', '"rich"');
  expect(await judge("pyproject.toml", pyproject, after, ["project.dependencies.rich"])).toMatchObject({
    undeclared: ["project.dependencies.click", "project.dependencies.flask-login"],
    trimmed: spread('"click>=8"', "'Flask_Login'", '"rich"'),
  });
});

const goMod = "module shop\n\ngo 1.22\n\n// Pinned.\nrequire x.io/a v1.0.0\n\nrequire x.io/i v1.0.0 // indirect\n";
const withB = goMod.replace(/\/\/ Pinned.*\n.*/, "require (\n\t// Pinned.\n\tx.io/a v1.0.0\n\tx.io/b/v2 v2.0.0\n)");

test.each([
  ["a module that turns a line into a block", withB, ["require.x.io_b_v2"]],
  ["the version of Go", goMod.replace("1.22", "1.23"), ["go"]],
  ["a replacement", `${goMod}\nreplace x.io/a => ../a\n`, ["replace.x.io_a"]],
  ["a module that is now used directly", goMod.replace(" // indirect", ""), ["require.x.io_i"]],
  ["a comment that stands apart", `// Hello.\n\n${goMod}`, undefined],
  ["a block that is not closed", withB.replace(")", ""), undefined],
])("in go.mod, the claim for %s is the narrowest", async (_, after, names) => {
  expect(await changedSymbols("go.mod", goMod, after)).toEqual(names);
});

test("the holder of a Go module may change the indirect ones that nobody else holds, and no direct one", async () => {
  const [mine, after] = [["require.x.io_b_v2"], withB.replace("i v1.0.0", "i v1.2.0")];
  expect(await judge("go.mod", goMod, after.replace("a v1.0.0", "a v1.1.0"), mine)).toMatchObject({
    undeclared: ["require.x.io_a"],
    trimmed: after,
  });
  const held = await judgeSymbols("go.mod", goMod, after, { mine, others: ["require.x.io_i"] });
  expect(held).toMatchObject({ undeclared: ["require.x.io_i"], trimmed: withB });
  expect((await judge("go.mod", withB, after, ["go"])).undeclared).toEqual(["require.x.io_i"]);
});

test("npm may sort the dependencies while it adds one", async () => {
  const json = (dependencies) => JSON.stringify({ dependencies }, null, 2);
  const names = await changedSymbols("package.json", json({ c: "1", a: "1" }), json({ a: "1", b: "1", c: "1" }));
  expect(names).toEqual(["dependencies.b"]);
});

test.each([
  ["pyproject.toml", "project.dependencies.FLASK.login", "project.dependencies.flask-login", true],
  ["pyproject.toml", "dependency-groups.dev.Py_Test", "dependency-groups.dev.py-test", false],
  ["go.mod", "x.io_a", "require.x.io_a", true],
  ["go.mod", "go.uber.org_zap@v1.2.3", "require.go.uber.org_zap", false],
  ["go.mod", "go", "go", true],
])("in %s, %s is claimed as %s", async (path, typed, name, exists) => {
  const { resolve } = await keyOutline(path, path === "go.mod" ? goMod : pyproject);
  expect(resolve(typed)).toEqual({ name, exists });
});

test("a claim on the top level covers the comment about the file, and no key", async () => {
  const mine = workflow.replace("The checks", "Checks");
  expect(await judge("ci.yml", workflow, mine.replace(": 5", ": 6"), ["(top level)"])).toMatchObject({
    undeclared: ["jobs.lint.timeout-minutes"],
    trimmed: mine,
  });
});
