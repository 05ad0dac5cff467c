import { expect, test } from "vitest";
import { dottedNames } from "../../src/scope/symbols.js";
import { changedSymbols, judgeSymbols } from "../../src/symbols/judge.js";
import { outline } from "../../src/symbols/outline.js";
import { sample } from "./samples.js";

const TOP = "(top level)";

// biome-ignore format: one case reads best on one line
test.each([
  ["a using directive", "Cart.cs", "using System;\n", "using System;\nusing System.Linq;\n", []],
  ["a new method", "Cart.cs", "    ~Cart", "    void Clear() {}\n    ~Cart", []],
  ["an overload", "Cart.cs", "    ~Cart", "    int Total(long tax) => 1;\n    ~Cart", ["Cart.Total"]],
  ["an attribute", "Cart.cs", "[Obsolete]", "[Pure]", ["Cart.Total"]],
  ["a branch that is not parsed", "Cart.cs", "tax > 1", "tax > 5", ["Cart.Total"]],
  ["a region", "Cart.cs", "Totals", "Sums", ["Cart"]],
  ["the namespace", "Cart.cs", "Shop.Sales", "Shop", [TOP]],
  ["an include", "cart.c", '"cart.h"\n', '"cart.h"\n#include <stdio.h>\n', []],
  ["an include of code", "cart.c", '"cart.h"\n', '"cart.h"\n#include "table.inc"\n', [TOP]],
  ["a macro that is a switch", "cart.c", "#include", "#define NDEBUG\n#include", ["NDEBUG"]],
  ["a new macro", "cart.c", "#include", "#define LIMIT 5\n#include", []],
  ["a macro that replaces a word of other code", "cart.c", "#include", "#define size length\n#include", ["size"]],
  ["a macro's last line", "cart.c", "* 2", "* 3", ["TWICE"]],
  ["a struct's field", "cart.c", "  int size;\n", "  int size;\n  int room;\n", ["cart"]],
  ["a condition", "cart.c", "#endif /* 0 */", "#endif /* off */", [TOP]],
  ["an access label", "cart.hpp", " private:", " protected:", ["Cart"]],
  ["a macro in a class", "cart.hpp", "Q_OBJECT", "Q_GADGET", ["Cart"]],
  ["a template's parameters", "cart.cpp", "class T", "typename T", ["Cart.total"]],
  ["a trait", "Cart.php", "use Counts;", "use Counts, Logs;", ["Cart"]],
  ["HTML in a method", "Cart.php", "<b>", "<i>", ["Cart.total"]],
  ["HTML outside", "Cart.php", "Done", "Paid", [TOP]],
  ["a mixin", "cart.rb", "Enumerable", "Comparable", ["Shop.Cart"]],
  ["a visibility label", "cart.rb", "    sig", "    protected\n    sig", ["Shop.Cart"]],
  ["another method's visibility", "cart.rb", "    private\n", "    private :total\n    private\n", ["Shop.Cart.total"]],
  ["a method again, in a reopened class", "cart.rb", "    def ==", "    def total; end\n    def ==", ["Shop.Cart.total"]],
  ["a heredoc", "cart.rb", "      end\n    TEXT", "      help\n    TEXT", ["Shop.Cart.HELP"]],
  ["a new class method", "cart.rb", "      def build", "      def load; end\n      def build", []],
])("for the holder of another symbol, judges a change to %s", async (_, path, from, to, undeclared) => {
  const before = sample(path);
  expect(before).toContain(from);
  const verdict = await judgeSymbols(path, before, before.replace(from, to), { mine: ["other"], others: [] });
  expect(verdict).toMatchObject({ undeclared, wholeFile: false });
});

test.each([
  ["A.cs", "using B;\n\nnamespace Shop;\n\nclass A {}\n", ["A"]],
  ["A.cs", "namespace Shop\n{\n  class A {}\n}\n", ["A"]],
  ["a.h", "#ifndef A_H\n#define A_H\n\nint a(void);\n\n#endif\n", ["A_H", "a"]],
  ["A.php", "<?php\n\ndeclare(strict_types=1);\n\nnamespace Shop;\n\nclass A {}\n", ["A"]],
  ["a.rb", "# frozen_string_literal: true\n\nclass A\nend\n", ["A"]],
])("a new %s needs a claim only on its declarations", async (path, text, symbols) => {
  expect(await changedSymbols(path, undefined, text)).toEqual(symbols);
});

test.each([
  ["an #if with no end", "a.c", "#if A\nint a;\n"],
  ["an #endif with no start", "A.cs", "class A {}\n#endif\n"],
  ["a brace that a macro closes", "a.c", "void a() {\n  BEGIN {\n  END\n}\nvoid b() {}\n"],
  ["a brace that a macro opens", "a.c", "void a() {\n  BEGIN\n  }\n}\nvoid b() {}\n"],
  ["a generated statement", "a.cpp", `int ${"a::".repeat(30_000)}b;\n`],
  ["Objective-C", "a.h", "@interface A : B\n- (void)c;\n@end\n"],
  ["conflict markers", "a.cpp", "<<<<<<< a\nint a;\n=======\nint b;\n>>>>>>> b\n"],
])("there is no outline of a file with %s", async (_, path, text) => {
  expect(await outline(path, text)).toBeUndefined();
});

test.each([
  ["Cart::total(),Cart::~Cart", ["Cart.total", "Cart.Cart"]],
  ["Cart.Add(int, List<T>),Cart::at(char*) const", ["Cart.Add", "Cart.at"]],
  ["Map<K, V>::at", ["Map.at"]],
  ["Cart::operator==,Cart::operator(),operator<<", ["Cart.operator", "Cart.operator", "operator"]],
  ["Shop::Cart#empty?,Cart#size=,Cart#[]", ["Shop.Cart.empty", "Cart.size", "Cart.operator"]],
  ["Cart->total,Cart.#secret", ["Cart.total", "Cart.#secret"]],
])("%s may be typed in a claim", (typed, names) => {
  expect(dottedNames(typed)).toEqual(names);
});
