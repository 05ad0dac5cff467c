import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const cart = `import { tax } from "./tax";

/** Adds one. */
export function addItem(items, item) {
  return [...items, item];
}

export function removeItem(items, item) {
  return items.filter((other) => other !== item);
}

export class Cart {
  total() {
    return tax(0);
  }

  clear() {
    return [];
  }
}

console.log("loaded");
`;

const file = "src/cart.ts";
const shop = () => scratchRepo({ [file]: cart, "notes.lua": "function a() end\n", "broken.js": "function (\n" });
const on = (...names) => names.flatMap((name) => ["-w", `${file}#${name}`]);
const withImport = (text, name) => text.replace('"./tax";\n', `"./tax";\nimport { ${name} } from "./${name}";\n`);

test("different symbols of one file are granted together, add imports and declarations, and all land", async () => {
  const repo = shop();
  const a = await repo.claim("Add twice", on("addItem"), {
    [file]: `${withImport(cart, "twice").replace("...items, item]", "...items, ...twice(item)]")}\nfunction helperA() {}\n`,
  });
  const b = await repo.claim("Round the total", on("Cart.total"), {
    [file]: `${withImport(cart, "round").replace("tax(0)", "round(tax(0))")}\nfunction helperB() {}\n`,
  });
  expect((await repo.ambit("land", a.id, b.id)).code).toBe(0);
  for (const part of ["twice(item)", "round(tax(0))", "{ twice }", "{ round }", "helperA", "helperB"])
    expect(repo.read(file)).toContain(part);
  const shown = await repo.start(["show", b.id], { json: false }).done;
  expect(shown.stdout).toMatch(/Merged by rule\n.*src\/cart.ts: imports\n.*src\/cart.ts: declarations/);
});

test("a class covers its members and a file its symbols; the refusal offers what is free, and so does a split", async () => {
  const repo = shop();
  const holder = await repo.claim("Rework the cart", on("Cart"));
  const member = await repo.ambit("claim", "Round", ...on("total"));
  expect(member).toMatchObject({ code: 10, blockers: [{ task: { id: holder.id }, path: `${file}#Cart.total` }] });

  const whole = await repo.ambit("claim", "Tidy", "-w", file);
  expect(whole).toMatchObject({ code: 10, freeSymbols: [{ path: file, symbols: ["addItem", "removeItem"] }] });
  const split = JSON.parse(repo.sh(`${whole.options[0].command} --json`));
  expect(split.leftOut).toEqual([`${file}#Cart`]);
  repo.write({ [file]: cart.replace("loaded", "ready").replace("tax(0)", "tax(1)") }, split.task.workspace);
  expect(await repo.ambit("land", split.task.id)).toMatchObject({ code: 11, undeclared: [`${file}#Cart.total`] });
});

test("who shows the outline with its holders, and symbols still to be added; a typo gets a near name", async () => {
  const repo = shop();
  const claimed = await repo.ambit("claim", "Add", ...on("removeItem", "addItme"));
  expect(claimed.notes).toEqual([expect.stringMatching(/no addItme yet.*Did you mean addItem\?/)]);
  const { id } = claimed.task;
  const [{ symbols }] = (await repo.ambit("who", file)).paths;
  expect(symbols.map(({ name, line, holders }) => [name, line, holders])).toEqual([
    ["addItem", 3, []],
    ["removeItem", 8, [id]],
    ["Cart", 12, []],
    ["Cart.total", 13, []],
    ["Cart.clear", 17, []],
    ["addItme", undefined, [id]],
  ]);
});

test("trim takes out just the undeclared hunks, and a declaration that another task has claimed is one", async () => {
  const repo = shop();
  await repo.claim("Add discounts", on("discount"));
  const declared = cart.replace("...items, item]", "item, ...items]");
  const { id } = await repo.claim("Prepend", on("addItem"), {
    [file]: `${declared.replace("!==", "!=").replace("loaded", "ready")}\nexport function discount() {}\n`,
  });
  const held = await repo.ambit("land", id);
  expect(held.code).toBe(11);
  expect(held.undeclared.toSorted()).toEqual([`${file}#(top level)`, `${file}#discount`, `${file}#removeItem`]);
  expect((await repo.ambit("trim", id)).outcome).toBe("landed");
  expect(repo.read(file)).toBe(declared);
});

test("allow needs only the symbol that strayed, and widening afterwards excuses nothing", async () => {
  const repo = shop();
  await repo.claim("Rework the cart", on("Cart"));
  const changed = cart.replace("!==", "!=");
  const { id } = await repo.claim("Prepend", on("addItem"), { [file]: changed });
  const widened = await repo.ambit("widen", id, ...on("removeItem"), "--why", "Too late");
  expect(widened.notes).toEqual([expect.stringContaining(`${file}#removeItem had changed before`)]);
  expect(await repo.ambit("land", id)).toMatchObject({ code: 11, undeclared: [`${file}#removeItem`] });
  expect((await repo.ambit("allow", id)).outcome).toBe("landed");
  expect(repo.read(file)).toBe(changed);
});

test.each([
  ["no longer parses", `echo '{{{' >> ${file}`],
  ["is deleted", `rm ${file}`],
  ["is made executable", `chmod +x ${file}`],
])("a file that %s is judged as a whole", async (_, script) => {
  expect(await shop().run("Prepend", on("addItem"), script).done).toMatchObject({ code: 11, undeclared: [file] });
});

test("in another language, or a file that does not parse, the entry covers the whole file and the grant says so", async () => {
  const repo = shop();
  const { task, notes } = await repo.ambit("claim", "Edit", "-w", "notes.lua#a", "-w", "broken.js#a");
  expect(task.scope).toEqual([
    { pattern: "notes.lua", mode: "write" },
    { pattern: "broken.js", mode: "write" },
  ]);
  expect(notes.join("\n").match(/covers the whole file/g)).toHaveLength(2);
  expect((await repo.ambit("claim", "Other", "-w", "notes.lua#b")).code).toBe(10);
});

test("the holder of a file can give up the symbols that it has not changed, and no others", async () => {
  const repo = shop();
  const holder = await repo.claim("Prepend", ["-w", file], {
    [file]: cart.replace("...items, item]", "item, ...items]"),
  });
  const { narrow } = await repo.ambit("claim", "Round", ...on("Cart.total"));
  repo.sh(narrow[0].command);
  await repo.claim("Round", on("Cart.total"));
  expect((await repo.ambit("narrow", holder.id, `${file}#addItem`)).error.code).toBe("already-changed");
  expect((await repo.ambit("land", holder.id)).outcome).toBe("landed");
});

test("a refusal over a file that many tasks want points to --share and open_paths", async () => {
  const repo = shop();
  await repo.claim("First", ["-w", "notes.lua"]);
  expect((await repo.ambit("claim", "Second", "-w", "notes.lua")).notes).toBeUndefined();
  expect((await repo.ambit("claim", "Third", "-w", "notes.lua")).notes).toEqual([
    expect.stringMatching(/notes.lua.*--share.*open_paths/),
  ]);
});

test("an edit that a rename carries into a divided file needs just the symbols that it changes", async () => {
  const repo = shop();
  const free = await repo.claim("Add twice", on("addItem"), { [file]: cart.replace("item]", "item, item]") });
  const held = await repo.claim("No tax", on("Cart.total"), { [file]: cart.replace("tax(0)", "0") });
  repo.sh(`git mv ${file} basket.ts; git commit -qm Rename`);
  const holder = await repo.claim("Round the total", ["-w", "basket.ts#Cart.total"]);
  expect((await repo.ambit("land", free.id)).outcome).toBe("landed");

  // Holding some other symbol of the new file gives no leave to change this one.
  await repo.ambit("widen", held.id, "-w", "basket.ts#removeItem", "--why", "It is free");
  expect(await repo.ambit("land", held.id)).toMatchObject({ code: 10, blockers: [{ task: { id: holder.id } }] });
  await repo.ambit("release", holder.id);
  expect((await repo.ambit("land", held.id)).outcome).toBe("landed");
});

test("undo needs only the symbols that it takes back", async () => {
  const repo = shop();
  const { id } = await repo.claim("Compare loosely", on("removeItem"), { [file]: cart.replace("!==", "!=") });
  await repo.ambit("land", id);
  await repo.claim("Rework the cart", on("Cart"));
  expect((await repo.ambit("undo", id)).outcome).toBe("landed");
  expect(repo.read(file)).toBe(cart);
});

test("a symbol's holder may join its new helper with a duplicate that has landed", async () => {
  const repo = shop();
  const { id } = await repo.claim("Mine", on("addItem"), {
    [file]: cart.replace("/** Adds", "function pad() {\n  mine();\n}\n\n/** Adds"),
  });
  const theirs = `${cart}\nfunction pad() {\n  theirs();\n}\n`;
  repo.commit({ [file]: theirs });
  const { reconciliation } = await repo.ambit("land", id);
  repo.write({ [file]: theirs.replace("theirs();", "theirs();\n  mine();") }, reconciliation.workspace);
  await repo.ambit("check", id);
  expect((await repo.ambit("land", id)).outcome).toBe("landed");
});
