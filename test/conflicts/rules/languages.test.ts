import { expect, test } from "vitest";
import { newDuplicates } from "../../../src/conflicts/rules/duplicates.js";
import { mergeByRule } from "../../../src/conflicts/rules/mechanical.js";

/** A file with `§` where both sides add, then what current and incoming add there. */
type Case = [what: string, path: string, file: string, current: string, incoming: string];

const [CS, CPP, PHP, RB] = [
  "class A\n{\n§}\n",
  "class A {\n public:\n§};\n",
  "<?php\nclass A\n{\n§}\n",
  "class A\n§end\n",
];

function sidesOf(file: string, current: string, incoming: string, form = (text: string) => text) {
  const fill = (text: string) => form(file.replace("§", () => text));
  return { fill, sides: { base: fill(""), current: fill(current), incoming: fill(incoming) } };
}

// biome-ignore format: one case reads best on one line
test.each<[...Case, merged?: string]>([
  ["using directives", "A.cs", "using A;\n§\nclass X {}\n", "using B;\n", "using C;\n", "using B;\nusing C;\n"],
  ["methods in a region", "A.cs", "class A\n{\n  #region R\n§  #endregion\n}\n", "  /// B.\n  [Fact]\n  void B() {}\n\n", "  /// C.\n  [Fact]\n  void C() {}\n\n"],
  ["fields of a class", "A.cs", CS, "  int b;\n", "  int c;\n"],
  ["includes", "a.c", "#include <a.h>\n§\nint x;\n", "#include <b.h>\n", "#include <c.h>\n", "#include <b.h>\n#include <c.h>\n"],
  ["includes, each side's in its order", "a.c", "#include <z.h>\n§", "#include <y.h>\n#include <b.h>\n", "#include <b.h>\n#include <c.h>\n", "#include <y.h>\n#include <b.h>\n#include <c.h>\n"],
  ["functions", "a.c", "int a(void)\n{\n}\n§", "\nint b(void)\n{\n}\n", "\nint c(void)\n{\n}\n"],
  ["prototypes inside a guard", "a.h", "#ifndef A\n#define A\nint a(void);\n§#endif\n", "API int b(void);\n", "API int c(void);\n"],
  ["methods", "a.hpp", CPP, "  void b();\n", "  void c();\n"],
  ["methods out of line", "a.cpp", "namespace n {\nvoid A::a() {}\n§}\n", "void A::b() {}\n", "void A::c() {}\n"],
  ["use statements", "A.php", "<?php\nuse M\\A;\n§", "use M\\B;\n", "use M\\C;\n", "use M\\B;\nuse M\\C;\n"],
  ["methods", "A.php", PHP, "  #[Test]\n  function b() {}\n\n", "  #[Test]\n  function c() {}\n\n"],
  ["requires", "a.rb", "require 'a'\n§", "require 'b'\n", "require 'c'\n", "require 'b'\nrequire 'c'\n"],
  ["private methods", "a.rb", "class A\n  private\n§end\n", "\n  def b\n  end\n", "\n  def c\n  end\n"],
])("merges new %s in %s, whatever its line endings", async (_, path, file, current, incoming, merged) => {
  for (const form of [undefined, (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    const { fill, sides } = sidesOf(file, current, incoming, form);
    expect((await mergeByRule(path, sides))?.text).toBe(fill(merged ?? incoming + current));
  }
});

// biome-ignore format: one case reads best on one line
test.each<Case>([
  ["a global using and a plain one", "A.cs", "global using A;\n§", "global using B;\n", "using C;\n"],
  ["fields of a struct", "A.cs", "struct A\n{\n§}\n", "  int b;\n", "  int c;\n"],
  ["values of an enum", "A.cs", "enum A\n{\n§}\n", "  B,\n", "  C,\n"],
  ["a method and a region", "A.cs", CS, "  void B() {}\n", "  #region C\n  void C() {}\n  #endregion\n"],
  ["fields of a struct", "a.c", "struct a {\n§};\n", "  int b;\n", "  int c;\n"],
  ["values of an enum", "a.c", "enum a {\n  A,\n§};\n", "  B,\n", "  C,\n"],
  ["macros with one number", "a.h", "#define A 1\n§", "#define B 2\n", "#define C 2\n"],
  ["a header that sets up the others", "a.c", "§int a;\n", '#include "config.h"\n', "#include <b.h>\n"],
  ["two orders of the same includes", "a.c", "§int a;\n", "#include <a.h>\n#include <b.h>\n", "#include <b.h>\n#include <a.h>\n"],
  ["a function and an #else", "a.c", "#if A\nint a;\n§#endif\n", "void b() {}\n", "#else\nvoid c() {}\n"],
  ["virtual methods", "a.hpp", CPP, "  virtual void b();\n", "  virtual void c();\n"],
  ["fields of a class", "a.hpp", CPP, "  int b;\n", "  int c;\n"],
  ["a method and an access label", "a.hpp", CPP, "  void b();\n", " private:\n  void c();\n"],
  ["overloads", "a.hpp", CPP, "  void b(int);\n", "  void b(long);\n"],
  ["traits", "A.php", PHP, "  use B;\n", "  use C;\n"],
  ["HTML", "a.php", "<?php a(); ?>\n§", "<b>\n", "<i>\n"],
  ["a method and a visibility label", "a.rb", RB, "  def b; end\n", "  private\n  def c; end\n"],
  ["mixins", "a.rb", RB, "  include B\n", "  include C\n"],
  ["a require that sets up the others", "a.rb", "§a\n", "require 'bundler/setup'\n", "require 'c'\n"],
])("leaves a conflict between %s in %s", async (_, path, file, current, incoming) => {
  expect(await mergeByRule(path, sidesOf(file, current, incoming).sides)).toBeUndefined();
});

test("no merge by rule puts a new method under a label that the other side added further up", async () => {
  const file = (top: string, label: string, method: string) =>
    `require 'a'\n${top}class A\n${label}  def a; end\n  def b; end\n${method}end\n`;
  const [base, current] = [file("", "", ""), file("require 'b'\n", "", "  def c; end\n")];
  expect(await mergeByRule("a.rb", { base, current, incoming: file("require 'c'\n", "", "") })).toBeDefined();
  expect(
    await mergeByRule("a.rb", { base, current, incoming: file("require 'c'\n", "  private\n", "") }),
  ).toBeUndefined();
});

// biome-ignore format: one case reads best on one line
test.each<[...Case, names: string[]]>([
  ["one signature", "A.cs", CS, "void B(int x) {}\n", "int B(int y) {}\n", ["A.B"]],
  ["overloads", "A.cs", CS, "void B(int x) {}\nvoid B<T>(int x) {}\n", "void B(ref int x) {}\nvoid I.B(int x) {}\n", []],
  ["parts of a class", "A.cs", "§", "partial class A { partial void B(); }\n", "partial class A { partial void B() {} }\n", []],
  ["a member in two parts", "A.cs", "§", "partial class A { int b; }\n", "partial class A { int b; }\n", ["A.b"]],
  ["a class and a generic one", "A.cs", "§", "class A { int b; }\n", "class A<T> { int b; }\n", []],
  ["two namespaces", "A.cs", "§", "namespace M { class A { int b; } }\n", "namespace N { class A { int b; } }\n", []],
  ["two builds", "a.c", "§", "#if A\nvoid b() {}\n#endif\n", "#if !A\nvoid b() {}\n#endif\n", []],
  ["two functions", "a.c", "§", "void b(int x) {}\n", "void b(long x) {}\n", ["b"]],
  ["a prototype and its function", "a.c", "§", "#include <a.h>\nvoid b(void);\n", "#include <a.h>\nvoid b(void) {}\n", []],
  ["overloads", "a.cpp", "§", "void A::b(int x) {}\n", "void A::b(int x) const {}\nvoid A::b(int* x) {}\n", []],
  ["one signature", "a.cpp", "§", "void A::b(int x) {}\n", "void A::b(int y) {}\n", ["A.b"]],
  ["two tests", "a.cpp", "§", "TEST(A, B) {}\n", "TEST(A, B) {}\n", ["A.B"]],
  ["one imported name", "A.php", "<?php\n§", "use M\\B;\n", "use N\\{B, C};\n", ["B"]],
  ["a property and a method", "A.php", PHP, "private $b;\n", "function b() {}\n", []],
  ["a method in a reopened class", "a.rb", "§", "class A\n  def b; end\nend\n", "class A\n  def b; end\nend\n", ["A.b"]],
  ["two forms of a class method", "a.rb", RB, "def self.b; end\n", "class << self\n  def b; end\nend\n", ["A.b"]],
  ["methods of one word", "a.rb", RB, "def b; end\ndef b?; end\n", "def self.b; end\ndef b=(x); end\n", []],
])("tells whether %s in %s are duplicates", async (_, path, file, current, incoming, names) => {
  const { fill, sides } = sidesOf(file, current, incoming);
  expect(await newDuplicates(path, sides, fill(current + incoming))).toEqual(names);
});
