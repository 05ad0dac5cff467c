import { expect, test } from "vitest";
import { newDuplicates } from "../../../src/conflicts/rules/duplicates.js";

// biome-ignore format: one case reads best on one line
test.each([
  ["a.ts", "§", "function a() { one(); }\n", "function a() { two(); }\n", ["a"]],
  ["a.ts", "§", 'import { a } from "a";\n', 'import a from "b";\n', ["a"]],
  ["a.ts", "§", 'import { a } from "a";\n', "const a = 1;\n", ["a"]],
  ["a.ts", "class A {\n§}\n", "b() {}\n", "b = 1;\n", ["A.b"]],
  ["a.js", "§", "res.a = () => 1;\n", "res.a = () => 2;\n", ["res.a"]],
  ["a.py", "§", "def a(): pass\n", "def a(): return\n", ["a"]],
  ["a.go", "package a\n§", "func (a A) B() {}\n", "func (a *A) B() {}\n", ["A.B"]],
  ["a.rs", "§", "impl A { fn b() {} }\n", "impl A { fn b() {} }\n", ["A.b"]],
  ["a.rs", "§", "use a::{B, C};\n", "use d::C;\n", ["C"]],
  ["A.java", "class A {\n§}\n", "void b(int x) {}\n", "void b(int y) {}\n", ["A.b"]],
  ["a.json", '{"deps": {§"z": 1}}', '"a": 1,', '"a": 2,', ["deps.a"]],
  ["a.ts", "§", "function a(x: 1): void;\n", "function a(x: 2) {}\n", []],
  ["a.ts", "§", "interface A {}\nnamespace A {}\n", "class A {}\ninterface A {}\n", []],
  ["a.ts", "class A {\n§}\n", "get b() {}\nstatic c() {}\n", "set b(x) {}\nc() {}\n", []],
  ["a.js", "§", "function a() {}\n", "exports.a = a;\n", []],
  ["a.js", "§", "var a;\nvar a;\n", "var b;\n", []],
  ["a.py", "§", "@overload\ndef a(): ...\n", "def a(): pass\n", []],
  ["a.py", "class A:\n§", "  @property\n  def b(s): pass\n", "  @b.setter\n  def b(s, x): pass\n", []],
  ["a.go", "package a\n§", "func init() {}\nvar _ A\n", "func init() {}\nvar _ B\n", []],
  ["a.rs", "§", "#[cfg(unix)]\nfn a() {}\n", "#[cfg(windows)]\nfn a() {}\n", []],
  ["a.rs", "§", "impl From<B> for A { fn from() {} }\n", "impl From<C> for A { fn from() {} }\n", []],
  ["A.java", "class A {\n§}\n", "void b(int x) {}\nint b;\n", "void b(long x) {}\n", []],
])("%s: %j with %j and %j", async (path, file, current, incoming, names) => {
  const fill = (text: string) => file.replace("§", text);
  const sides = { current: fill(current), incoming: fill(incoming) };
  expect(await newDuplicates(path, sides, fill(current + incoming))).toEqual(names);
});
