import fc from "fast-check";
import { expect, test } from "vitest";
import { namesOverlap } from "../../src/scope/symbols.js";
import { changedSymbols, judgeSymbols } from "../../src/symbols/judge.js";
import { outline } from "../../src/symbols/outline.js";
import { SAMPLES, sample } from "./samples.js";

type Edit = [string, string];
const TOP = "(top level)";
const apply = (text: string, edits: Edit[]) =>
  edits.reduce((result, [from, to]) => {
    expect(result).toContain(from);
    return result.replace(from, to);
  }, text);

interface Case {
  path: string;
  mine?: string[] | { except: string[] };
  others?: string[];
  fine?: Edit[];
  wrong?: Edit[];
  undeclared?: string[];
}

// biome-ignore format: one case reads best on few lines
const CASES: Record<string, Case> = {
  "own symbol, imports and a new member": { path: "cart.ts", mine: ["addItem"], others: ["Cart.total"],
    fine: [["tax(id)", "vat(id)"], ["{ tax }", "{ vat }"], ["  @memo", "  clear() {}\n\n  @memo"]] },
  "neighbouring lines": { path: "cart.ts", mine: ["count"],
    fine: [["() => 1", "() => 2"]], wrong: [["limit = 3", "limit = 4"], ["Id = string", "Id = number"]], undeclared: ["limit", "Id"] },
  "a decorator of the class": { path: "cart.ts", mine: ["Cart.total"],
    fine: [["@memo", "@cached"]], wrong: [["@sealed", "@open"]], undeclared: ["Cart"] },
  "the top level alone": { path: "cart.ts", mine: [TOP],
    fine: [["the shop", "me"], ["start()", "begin()"]], wrong: [["@sealed", "@open"], ["tax(id)", "vat(id)"]], undeclared: ["addItem", "Cart"] },
  "a class without its members": { path: "cart.ts", mine: [`Cart.${TOP}`],
    fine: [["@sealed", "@open"]], wrong: [["return 1", "return 2"], ["start()", "begin()"]], undeclared: ["Cart.total", TOP] },
  "a member of a class whose head another holds": { path: "cart.ts", others: [`Cart.${TOP}`, TOP], fine: [["  @memo", "  clear() {}\n\n  @memo"]] },
  "all but the top level": { path: "cart.ts", mine: { except: [TOP, `Cart.${TOP}`] },
    fine: [["return 1", "return 2"]], wrong: [["@sealed", "@open"], ["start()", "begin()"]], undeclared: ["Cart", TOP] },
  "a member of another's class": { path: "cart.ts", others: ["Cart"],
    wrong: [["  @memo", "  clear() {}\n\n  @memo"]], undeclared: ["Cart.clear"] },
  "top-level code beside a new function": { path: "cart.ts",
    fine: [["start();\n", "start();\n\nfunction stop() {}\n"]], wrong: [["start()", "begin()"]], undeclared: [TOP] },
  "code smuggled onto an own line": { path: "cart.ts", mine: ["Id"], wrong: [["= string;", "= number; run();"]], undeclared: [TOP] },
  "the licence": { path: "cart.ts", wrong: [["the shop", "me"]], undeclared: [TOP] },
  "a lone blank line": { path: "cart.ts", mine: ["addItem"], wrong: [["start", "\nstart"]], undeclared: [TOP] },
  "shadowing an import": { path: "cart.ts", wrong: [["start", "function tax() {}\nstart"]], undeclared: ["tax"] },
  "shadowing from a namespace": { path: "cart.ts", wrong: [["Shop {\n", "Shop {\n  const limit = 9;\n"]], undeclared: ["Shop.limit"] },
  "all but one member": { path: "cart.ts", mine: { except: ["Cart.total"] },
    fine: [["@sealed", "@open"], ["start()", "begin()"]], wrong: [["return 1", "return 2"]], undeclared: ["Cart.total"] },
  "redefining an alias": { path: "reply.js", wrong: [["exports.close", "res.header = () => {};\nexports.close"]], undeclared: ["res.set"] },
  "chaining onto another's name": { path: "reply.js", mine: ["close"], wrong: [["exports.close =", "exports.close = res.send ="]], undeclared: ["res.send"] },
  "overwriting a data key": { path: "reply.js", wrong: [["describe", "api.port = () => 2;\ndescribe"]], undeclared: ["api.port"] },
  "setting a global": { path: "reply.js", wrong: [["describe", "process.env.X = 1;\ndescribe"]], undeclared: ["process.env.X"] },
  "a require and a test": { path: "reply.js", fine: [["var res", "var fs = require('fs');\nvar res"], ["  it(", "  it('ends', () => {});\n  it("]] },
  "a deleted function": { path: "reply.js", mine: ["size"], fine: [["size = 4", "size = 5"]], wrong: [["exports.close = function () {};\n", ""]], undeclared: ["close"] },
  "the end of a body, then a new function": { path: "cart.py",
    fine: [["load():\n    pass\n", "load():\n    pass\n\n\ndef save():\n    pass\n"]], wrong: [["load():\n    pass", "load():\n    return"]], undeclared: ["load"] },
  "an import that replaces a constant": { path: "cart.py", wrong: [["async def", "from x import LIMIT\nasync def"]], undeclared: ["LIMIT"] },
  "an import for types": { path: "cart.py", fine: [["import Till", "import Till, Shelf"]] },
  "code among imports for types": { path: "cart.py", wrong: [["import Till\n", "import Till\n    run()\n"]], undeclared: [TOP] },
  "a new group, and one more in an old one": { path: "cart.go", fine: [["type Cart", "var (\n\tc = 1\n)\n\ntype Cart"], ["= 1\n", "= 1\n\tMost = 2\n"]] },
  "renaming a group's only member": { path: "cart.go", mine: ["a"], fine: [["a, b int", "z int"]] },
  "renumbering constants": { path: "cart.go", wrong: [["\tPaid", "\tLost\n\tPaid"]], undeclared: ["Open"] },
  "a new impl block": { path: "cart.rs", others: ["Cart.total"], fine: [["#[cfg", "impl Drop for Cart {\n    fn drop(&mut self) {}\n}\n\n#[cfg"]] },
  "the head of an impl block": { path: "cart.rs", mine: ["Cart.total"], fine: [["(&self) {}", "(self) {}"]], wrong: [["impl<T> Cart", "impl<T: Eq> Cart"]], undeclared: ["Cart"] },
  "an overload": { path: "Cart.java", wrong: [["  enum", "  int total(long tax) { return 0; }\n\n  enum"]], undeclared: ["Cart.total"] },
};

test.each(Object.entries(CASES))("judges %s", async (_, { path, mine = [], others = [], ...edits }) => {
  const declared = apply(sample(path), edits.fine ?? []);
  const after = apply(declared, edits.wrong ?? []);
  for (const form of [(text: string) => text, (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n").trimEnd()}`]) {
    const verdict = await judgeSymbols(path, form(sample(path)), form(after), { mine, others });
    expect(verdict).toEqual({ undeclared: edits.undeclared ?? [], wholeFile: false, trimmed: form(declared) });
  }
});

test("lines that keep their text but change their meaning are undeclared", async () => {
  const claim = { mine: ["a", "c"], others: [] };
  const before = "const a = 1;\nconst b = 2;\nconst c = 3;\n";
  const commented = await judgeSymbols("a.js", before, "const a = 1; /*\nconst b = 2;\n*/ const c = 3;\n", claim);
  expect(commented.undeclared).toContain("b");
  const methods = "class A:\n    x = 1\n    def b(self): pass\n";
  const adopted = await judgeSymbols("a.py", methods, methods.replace("    def", "class New:\n    def"), claim);
  expect(adopted.undeclared).toContain("A.b");
});

test("a re-export may be added but not dropped", async () => {
  const before = 'export { a } from "./a.js";\n';
  expect(await changedSymbols("index.ts", before, before.replace("a }", "a, b }"))).toEqual([]);
  expect(await changedSymbols("index.ts", before, "")).toEqual([TOP]);
});

test("broken, deleted and new files", async () => {
  const claim = { mine: ["a"], others: ["b"] };
  const before = "function a() {}\n";
  for (const after of ["function a( {", undefined]) {
    expect(await judgeSymbols("a.js", before, after, claim)).toMatchObject({ wholeFile: true, trimmed: before });
    expect(await changedSymbols("a.js", before, after)).toBeUndefined();
  }
  const created = await judgeSymbols("a.js", undefined, `${before}\nfunction b() {}\n`, claim);
  expect(created).toEqual({ undeclared: ["b"], wholeFile: false, trimmed: before });
});

test("a new file may have a licence and a package clause", async () => {
  expect(await changedSymbols("a.go", undefined, "// Copyright\n\npackage a\n\nfunc A() {}\n")).toEqual(["A"]);
  expect(await changedSymbols("a.go", "package a\n", "package b\n")).toEqual([TOP]);
});

test("a new export may not replace a key of the exported object", async () => {
  const before = "module.exports = { a };\n";
  const verdict = await judgeSymbols("a.js", before, `${before}exports.a = 1;\n`, { mine: [], others: [] });
  expect(verdict.undeclared).toEqual(["module.exports"]);
});

test("the narrowest claim names changed and new symbols", async () => {
  const edits: Edit[] = [
    ["return 1", "return 2"],
    ["start", "class New {\n  x = 1;\n}\n\nstart"],
  ];
  const names = await changedSymbols("cart.ts", sample("cart.ts"), apply(sample("cart.ts"), edits));
  expect(names?.sort()).toEqual(["Cart.total", "New"]);
});

test("the narrowest claim leaves out the members of a class, unless the class goes", async () => {
  const before = "/** Old. */\nclass A {\n  b() {}\n}\n";
  expect(await changedSymbols("a.js", before, before.replace("Old", "New"))).toEqual([`A.${TOP}`]);
  expect(await changedSymbols("a.js", before, "")).toEqual(["A"]);
  expect(await changedSymbols("a.js", before, `\uFEFF${before}`)).toEqual([TOP]);
});

test.each(Object.entries(SAMPLES))(
  "no line of %s is open to two claims that do not overlap",
  async (path, { text }) => {
    const symbols = [...new Set((await outline(path, text))?.symbols.map(({ name }) => name))];
    const owners = symbols.filter((name) => symbols.some((other) => other.startsWith(`${name}.`)));
    const names = [...symbols, TOP, ...owners.map((name) => `${name}.${TOP}`)];
    const lines = text.split("\n");
    for (const [index, line] of lines.entries()) {
      if (line === "" || /import|require|use |using |#include|"fmt"|^\)|TYPE_CHECKING/.test(line)) continue;
      const after = lines.with(index, `${line} `).join("\n");
      const writers: string[] = [];
      for (const name of names) {
        const { undeclared } = await judgeSymbols(path, text, after, { mine: [name], others: [] });
        if (undeclared.length === 0) writers.push(name);
      }
      for (const a of writers) for (const b of writers) expect(namesOverlap(a, b), `${line}: ${a}, ${b}`).toBe(true);
    }
  },
);

test("trimming keeps exactly the declared edits, whatever is done beside them", async () => {
  const action = fc.constantFrom("keep", "edit", "delete", "addBefore");
  const step = fc.record({ action, isMine: fc.boolean(), isShort: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 6 }), async (steps) => {
    const file = (does: (isMine: boolean, action: string) => boolean) =>
      steps
        .flatMap(({ action, isMine, isShort }, index) => {
          const code = (name: string, value: number) =>
            isShort ? `const ${name} = ${value};\n` : `function ${name}() {\n  return ${value};\n}\n`;
          const done = does(isMine, action) ? action : "keep";
          if (done === "delete") return [];
          return [...(done === "addBefore" ? [code(`n${index}`, 0)] : []), code(`f${index}`, done === "edit" ? 1 : 0)];
        })
        .join("\n");
    const mine = steps.flatMap(({ isMine }, index) => (isMine ? [`f${index}`] : []));
    const [before, after] = [file(() => false), file(() => true)];
    const { trimmed } = await judgeSymbols("a.js", before, after, { mine, others: [] });
    const solid = (text = "") => text.split("\n").filter(Boolean).sort();
    expect(solid(trimmed)).toEqual(solid(file((isMine, action) => isMine || action === "addBefore")));
    expect((await judgeSymbols("a.js", before, trimmed, { mine, others: [] })).undeclared).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
