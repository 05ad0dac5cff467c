import { expect, test } from "vitest";
import { mergeByRule } from "../../src/conflicts/rules/mechanical.js";
import { changedSymbols, judgeSymbols } from "../../src/symbols/judge.js";
import { resolveName } from "../../src/symbols/names.js";
import { outline } from "../../src/symbols/outline.js";

const reducer = `function reduce(action) {
  const log = () => {
    print(0);
  };
  switch (action) {
    // Adds.
    case Action.ADD:
      return 1;
    case "drop":
      return 2;
    default:
      return 3;
  }
}
`;
const options = "const options = {\n  rows: 1,\n  cols: 2,\n  x: 3, y: 4,\n};\n";
const umd =
  "(function (factory) {\n  factory(0);\n})(function () {\n  function open() {\n    return 1;\n  }\n  return 2;\n});\n";

// biome-ignore format: one case reads best on one line
test.each([
  ["a case", "a.js", reducer, "1", "reduce.case_Action_ADD"],
  ["the comment above a case", "a.js", reducer, "Adds", "reduce.case_Action_ADD"],
  ["the default case", "a.js", reducer, "3", "reduce.(top level)"],
  ["a local function", "a.js", reducer, "0", "reduce.log"],
  ["a case that shares its line", "a.js", "function f(x) {\n  switch (x) { case 0:\n    return 1;\n  }\n}\n", "1", "f"],
  ["a key of an object", "a.js", options, "2", "options.cols"],
  ["a key that shares its line", "a.js", options, "4", "options.(top level)"],
  ["a key of a frozen object", "a.js", "const a = Object.freeze({\n  b: 1,\n  c() {},\n});\n", "1", "a.b"],
  ["a key of a dictionary", "a.py", "LIMITS = frozen({\n    'max-age': 1,\n    'b': 2,\n})\n", "1", "LIMITS.max_age"],
  ["a function of a wrapped module", "a.js", umd, "1", "open"],
  ["the code of a module's wrapper", "a.js", umd, "2", "(top level)"],
  ["a route", "a.js", 'app.get("/users/:id", () => 1);\napp.listen(2);\n', "1", "app_get_users_id"],
  ["a test of Playwright", "a.ts", 'test.describe("cart", () => {\n  test("adds", () => 1);\n});\n', "1", "cart.adds"],
  ["a local function", "a.py", "def f():\n    @wraps\n    def g():\n        return 1\n    return g\n", "wraps", "f.g"],
  ["a case", "a.py", "def f(x):\n    match x:\n        case Add(y):\n            go(1)\n        case _:\n            pass\n", "1", "f.case_Add"],
  ["a case", "a.go", "package a\n\nfunc f() {\n\tswitch x {\n\tcase Add:\n\t\tg(1)\n\tdefault:\n\t}\n}\n", "1", "f.case_Add"],
  ["a case", "A.java", "class A {\n  void f() {\n    switch (x) {\n      case ADD:\n        g(1);\n    }\n  }\n}\n", "1", "A.f.case_ADD"],
  ["an arm", "a.rs", "fn f() {\n    match x {\n        Op::Add(y) => 1,\n        _ => 2,\n    }\n}\n", "1", "f.case_Op_Add"],
  ["a macro's call", "a.rs", "number!(Small, 1);\nnumber!(Large, 2);\n", "2", "number_Large"],
])("%s in %s is a symbol of its own, or part of the one around it", async (_, path, before, word, name) => {
  const after = before.replace(word, `${word}0`);
  expect(await changedSymbols(path, before, after)).toEqual([name]);
  expect((await judgeSymbols(path, before, after, { mine: [], others: [] })).trimmed).toBe(before);
});

test.each([
  ["case", reducer, "    default", "    case 9:\n      break;\n", "reduce.case_9"],
  ["local function", reducer, "  switch", "  function print() {}\n", "reduce.print"],
  ["key", options, "  cols", "  depth: 9,\n", "options.depth"],
  ["route", "app.listen();\n", "app.listen", 'app.get("/", () => 1);\n', "app_get"],
])("a new %s needs a claim", async (_, before, place, lines, name) => {
  const judge = (mine) => judgeSymbols("a.js", before, before.replace(place, lines + place), { mine, others: [] });
  expect(await judge(["other"])).toMatchObject({ undeclared: [name], trimmed: before });
  expect((await judge([name])).undeclared).toEqual([]);
});

test("a new function or object brings its cases and keys with it", async () => {
  const verdict = await judgeSymbols("a.js", "let a;\n", `let a;\n${reducer}${options}`, { mine: ["a"], others: [] });
  expect(verdict.undeclared).toEqual([]);
});

test("the holder of a case cannot write the function's code on the case's line", async () => {
  const after = reducer.replace("return 1;", "return 1; } exit(); switch (0) {");
  const { undeclared } = await judgeSymbols("a.js", reducer, after, { mine: ["reduce.case_Action_ADD"], others: [] });
  expect(undeclared).toEqual(["reduce"]);
});

test("a short name never stands for a local function or a key", async () => {
  const found = await outline("a.js", reducer + options);
  expect(["log", "rows"].map((name) => resolveName(found, name))).toMatchObject([{ name: "log" }, { name: "rows" }]);
});

test("a generated table is one symbol", async () => {
  const keys = Array.from({ length: 2_001 }, (_, index) => `  k${index}: 0,\n`).join("");
  expect((await outline("a.js", `const table = {\n${keys}};\n`)).symbols).toHaveLength(1);
});

const imports = 'import { a } from "./a.js";\nimport { b } from "./b.js";\n';
const edit = (text, edits) => Object.entries(edits).reduce((it, [from, to]) => it.replace(from, `${to}`), text);

test.each([
  ["two keys", options, { 1: 7 }, { 2: 8 }],
  ["a new key and the one before it", options, { "  cols": "  depth: 9,\n  cols" }, { 1: 7 }],
  ["a class's head and its first member", "class A {\n  b = 1;\n}\n", { A: "A extends B" }, { 1: 2 }],
  ["a removed import and a changed one", imports, { 'import { a } from "./a.js";\n': "" }, { "./b": "./c" }],
])("changes on neighbouring lines are merged: %s", async (_, base, one, other) => {
  const merged = await mergeByRule("a.js", { base, current: edit(base, one), incoming: edit(base, other) });
  expect(merged).toEqual({ text: edit(edit(base, one), other), rules: ["neighbours"] });
});

test.each([
  ["one symbol", "function f() {\n  a(1);\n  b(2);\n}\n", { 1: 7 }, { 2: 8 }],
  ["the top level", "a(1);\nb(2);\n", { 1: 7 }, { 2: 8 }],
  ["new keys, whose order is unknown", options, { "1,\n": "7,\n  a: 0,\n" }, { "  cols": "  b: 0,\n  cols" }],
  [
    "an import that would take a pragma",
    imports,
    { "import { b": "// @ts-ignore\nimport { b" },
    { 'import { b } from "./b.js"': 'import { c } from "./c.js"' },
  ],
])("changes on neighbouring lines conflict in %s", async (_, base, one, other) => {
  expect(await mergeByRule("a.js", { base, current: edit(base, one), incoming: edit(base, other) })).toBeUndefined();
});
