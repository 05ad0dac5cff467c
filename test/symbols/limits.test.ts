import { expect, test } from "vitest";
import { newDuplicates } from "../../src/conflicts/rules/duplicates.js";
import { mergeByRule } from "../../src/conflicts/rules/mechanical.js";
import { judgeSymbols } from "../../src/symbols/judge.js";
import { outline } from "../../src/symbols/outline.js";

const nested = (open: string, inner: string, close: string, depth = 5000) =>
  `${open.repeat(depth)}${inner}${close.repeat(depth)}`;
const numbered = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => make(index)).join("");

test.each([
  ["nested namespaces", "a.ts", nested("namespace a {\n", "", "}\n")],
  ["nested suites", "a.js", nested('describe("a", () => {\n', "", "});\n", 500)],
  ["a nested pattern", "a.js", `const ${nested("[", "a", "]", 20_000)} = b;\n`],
  ["a chain of members", "a.js", `const a = require("a")${".b".repeat(30_000)};\n`],
  ["declarations on one line", "a.js", numbered(3000, (index) => `var a${index}=1;`)],
  ["many declarations", "a.go", `package a\n${numbered(21_000, (index) => `var a${index} int\n`)}`],
  ["nested modules", "a.rs", nested("mod a {\n", "", "}\n")],
  ["a nested list of imports", "a.rs", `use ${nested("a::{", "b", "}", 10_000)};\n`],
  ["nested classes", "A.java", nested("class A {\n", "", "}\n")],
  ["nested classes", "a.py", `${numbered(90, (index) => `${" ".repeat(index)}class A:\n`)}${" ".repeat(90)}pass\n`],
])("a file of %s (%s) is judged as a whole, and the next file is still read", async (_, path, text) => {
  expect(await judgeSymbols(path, text, `${text}\n`, { mine: ["f"], others: [] })).toMatchObject({ wholeFile: true });
  expect((await outline("b.ts", `function ${path[2]}() {}\n`))?.symbols).toHaveLength(1);
});

test("a deeply nested expression does not hide the declarations around it", async () => {
  const text = `function f() { return ${nested("(", "1", ")")}; }\nfunction g() {}\n`;
  expect((await outline("a.js", text))?.symbols.map(({ name }) => name)).toEqual(["f", "g"]);
});

test.each([1000, 3000, 20_000])("JSON that is nested %i deep is left to git", async (depth) => {
  const [base, current, incoming] = ["{}", '{"b":1}', '{"c":1}'].map((inner) => nested('{"a":', inner, "}", depth));
  expect(await mergeByRule("a.json", { base, current, incoming })).toBeUndefined();
  expect(await newDuplicates("a.json", { current, incoming }, current)).toEqual([]);
});
