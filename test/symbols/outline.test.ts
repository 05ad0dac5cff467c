import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { grammars, hasSymbols } from "../../src/symbols/languages.js";
import { resolveName } from "../../src/symbols/names.js";
import { outline } from "../../src/symbols/outline.js";
import { SAMPLES, sample } from "./samples.js";

test.each(Object.entries(SAMPLES))("outlines %s, whatever its line endings", async (path, { text, symbols }) => {
  for (const form of [text, `\uFEFF${text.replaceAll("\n", "\r\n").trimEnd()}`]) {
    const found = (await outline(path, form))?.symbols.map((it) => `${it.name} ${it.startLine}-${it.endLine}`);
    expect(found?.join(", ")).toBe(symbols);
  }
});

test("there is no outline of another language or of broken code", async () => {
  expect([hasSymbols("a.lua"), hasSymbols("a.d.mts")]).toEqual([false, true]);
  expect(await outline("a.lua", "function a() end")).toBeUndefined();
  expect(await outline("a.ts", "function a( {")).toBeUndefined();
});

test("Rust of the 2015 edition parses", async () => {
  expect((await outline("a.rs", "fn a() {\n    let b = try!(c());\n}\n"))?.symbols).toHaveLength(1);
});

test.each([
  ["reply.js", "send", { name: "res.send", exists: true }],
  ["reply.js", "res.header", { name: "res.set", exists: true }],
  ["reply.js", "header", { name: "res.set", exists: true }],
  ["reply.js", "Till.prototype.open", { name: "Till.open", exists: true }],
  ["reply.js", "Till", { name: "Till", exists: true }],
  ["reply.js", "exports.close", { name: "close", exists: true }],
  ["reply.js", "res.sned", { name: "res.sned", exists: false, near: "res.send" }],
  ["reply.js", "exports.refund", { name: "refund", exists: false }],
  ["cart.ts", "additem", { name: "additem", exists: false, near: "addItem" }],
  ["cart.rs", "Cart::total", { name: "Cart.total", exists: true }],
  ["Cart.cs", "Shop.Sales.Cart.Total", { name: "Cart.Total", exists: true }],
  ["Cart.cs", "Shop.Sales.Cart.Refund", { name: "Cart.Refund", exists: false }],
  ["cart.hpp", "shop::Cart::total", { name: "Cart.total", exists: true }],
  ["cart.cpp", "Cart", { name: "Cart", exists: true }],
  ["cart.c", "cart_t.size", { name: "cart", exists: true }],
  ["cart.c", "PAID", { name: "state", exists: true }],
  ["Cart.php", "Cart::$items", { name: "Cart.items", exists: true }],
  ["Cart.php", "State::Paid", { name: "State", exists: true }],
  ["cart.rb", "Cart.total", { name: "Shop.Cart.total", exists: true }],
  ["cart.rb", "Cart.self.build", { name: "Shop.Cart.build", exists: true }],
  ["cart.rb", "Cart.refund", { name: "Shop.Cart.refund", exists: false }],
  ["cart.go", "Paid", { name: "Open", exists: true }],
])("in %s, resolves %s", async (path, typed, expected) => {
  const parsed = await outline(path, sample(path));
  expect(parsed && resolveName(parsed, typed)).toEqual(expected);
});

test("a bundle finds the grammars beside it, far from node_modules", async () => {
  const dist = mkdtempSync(join(tmpdir(), "ambit-bundle-"));
  onTestFinished(() => rmSync(dist, { recursive: true }));
  await build({
    entryPoints: ["src/conflicts/rules/mechanical.ts"],
    outdir: dist,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
  });
  const run = (script: string) =>
    execFileSync(process.execPath, ["--input-type=module", "-e", script, dist], { encoding: "utf8" });
  run('(await import("./scripts/grammars.mjs")).copyGrammars(process.argv[1])');
  expect(readdirSync(join(dist, "grammars"))).toEqual(
    expect.arrayContaining(grammars.map(({ name }) => `tree-sitter-${name}.wasm`)),
  );
  const output = run(`
    const { mergeByRule } = await import(process.argv[1] + "/mechanical.mjs");
    console.log((await mergeByRule("a.py", { base: "", current: "import a", incoming: "import b" })).rules[0]);
  `);
  expect(output).toBe("imports\n");
});
