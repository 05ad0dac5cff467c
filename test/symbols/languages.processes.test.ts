import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

/** A file with two methods that give 1 and 2. `§` marks where a task adds an import, and `¶` a method. */
interface Case {
  text: string;
  names: [string, string];
  import: (name: string) => string;
  method: (name: string) => string;
}

const CASES: Record<string, Case> = {
  "Cart.cs": {
    text: "\uFEFFusing System;\r\n§\r\nnamespace Shop;\r\n\r\nclass Cart\r\n{\r\n  int Total() => 1;\r\n\r\n  int Size() => 2;\r\n  int end;\r\n¶}\r\n",
    names: ["Cart.Total", "Shop.Cart.Size"],
    import: (name) => `using ${name};\r\n`,
    method: (name) => `\r\n  void ${name}() {}\r\n`,
  },
  "cart.c": {
    text: "#include <stdio.h>\n§\nint total(void) { return 1; }\n\nint size(void) { return 2; }\nint end;\n¶",
    names: ["total", "size"],
    import: (name) => `#include "${name}.h"\n`,
    method: (name) => `\nvoid ${name}(void) {}\n`,
  },
  "cart.cpp": {
    text: '#include "cart.h"\n§\nnamespace shop {\nint Cart::total() { return 1; }\n\nint Cart::size() { return 2; }\nint end;\n¶}\n',
    names: ["Cart::total", "shop::Cart::size"],
    import: (name) => `#include "${name}.h"\n`,
    method: (name) => `\nvoid Cart::${name}() {}\n`,
  },
  "Cart.php": {
    text: "<?php\nuse Shop\\Tax;\n§\nclass Cart\n{\n  function total() { return 1; }\n\n  function size() { return 2; }\n  public $end;\n¶}\n",
    names: ["Cart::total", "Cart.size"],
    import: (name) => `use Shop\\${name};\n`,
    method: (name) => `\n  function ${name}() {}\n`,
  },
  "cart.rb": {
    text: "require 'set'\n§\nmodule Shop\n  class Cart\n    def total = 1\n\n    def any? = 2\n    def last; end\n¶  end\nend\n",
    names: ["Cart#total", "Shop::Cart#any?"],
    import: (name) => `require '${name}'\n`,
    method: (name) => `\n    def ${name}; end\n`,
  },
};

const fill = ({ text, ...add }: Case, name?: string) =>
  text.replace("§", name ? add.import(name) : "").replace("¶", name ? add.method(name) : "");

test.each(Object.entries(CASES))("two tasks on different methods in %s land together", async (path, it) => {
  const repo = scratchRepo({ [path]: fill(it) });
  const [first, second] = it.names;
  const a = await repo.claim("One", ["-w", `${path}#${first}`], { [path]: fill(it, "Aa").replace("1", "10") });
  const b = await repo.claim("Two", ["-w", `${path}#${second}`], { [path]: fill(it, "Bb").replace("2", "20") });
  expect((await repo.ambit("claim", "Three", "-w", `${path}#${first}`)).code).toBe(10);

  expect((await repo.ambit("land", a.id, b.id)).code).toBe(0);
  for (const part of ["10", "20", it.import("Aa"), it.import("Bb"), it.method("Aa"), it.method("Bb")])
    expect(repo.read(path)).toContain(part);
});

test("a command loads only the grammar that it needs", async () => {
  const files = Object.fromEntries(Object.entries(CASES).map(([path, it]) => [path, fill(it)]));
  const repo = scratchRepo(files, { newProcesses: true });
  const [spy, log] = [join(repo.root, ".git", "spy.cjs"), join(repo.root, ".git", "loaded")];
  writeFileSync(
    spy,
    `const fs = require("node:fs"), read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => {
      const name = /tree-sitter-(.*)\\.wasm$/.exec(path)?.[1];
      if (name) fs.appendFileSync(${JSON.stringify(log)}, name + " ");
      return read(path, ...rest);
    };`,
  );
  const loadedBy = async (...words: string[]) => {
    const { code } = await repo.start(words, { env: { NODE_OPTIONS: `--require ${JSON.stringify(spy)}` } }).done;
    expect(code).toBe(0);
    return existsSync(log) ? readFileSync(log, "utf8") : "";
  };
  expect(await loadedBy("run", "Edit", "-w", "cart.c", "--", "sh", "-c", "echo 'int more;' >> cart.c")).toBe("");
  expect(await loadedBy("status")).toBe("");
  expect(await loadedBy("claim", "Edit", "-w", "Cart.cs#Cart.Total")).toBe("c-sharp ");
});
