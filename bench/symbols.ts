import { manyFiles, median, ms, report, Scratch, timed } from "./measure.js";

const repeat = (one: (i: number) => string) => Array.from({ length: 500 }, (_, i) => one(i)).join("");

/** A function of ten lines, in a language with braces. */
const braced = (head: string, loop: string, [declare, sigil]: [string, string], i: number) =>
  `/** Gives the total of order ${i}. */
${head} {
  ${declare}@sum = 0;
  ${loop} {
    if (@item.price > ${i}) @sum += @item.price * @item.count;
    else @sum += discount(@item, "small");
  }
  return round(@sum * (1 + @rate));
}

`
    .replaceAll("@item.", sigil ? "@item->" : "@item.")
    .replaceAll("@", sigil);

const typescript = (i: number) =>
  braced(
    `export function total${i}(items: Item[], rate: number): number`,
    "for (const item of items)",
    ["let ", ""],
    i,
  );
const csharp = (i: number) =>
  braced(`public int total${i}(List<Item> items, double rate)`, "foreach (var item in items)", ["var ", ""], i);
const c = (i: number) =>
  braced(`static int total${i}(struct item item, double rate)`, "for (int i = 0; i < 9; i++)", ["int ", ""], i);
const cpp = (i: number) =>
  braced(`int Cart::total${i}(const Items& items, double rate) const`, "for (auto& item : items)", ["int ", ""], i);
const php = (i: number) =>
  braced(`public function total${i}(array $items, float $rate): int`, "foreach ($items as $item)", ["", "$"], i);
const ruby = (i: number) => `# Gives the total of order ${i}.
def total${i}(items, rate)
  sum = 0
  items.each do |item|
    sum += item.price * item.count if item.price > ${i}
    sum += discount(item, "small")
  end
  (sum * (1 + rate)).round
end

`;

/** Files of 5,000 lines, in functions of ordinary size. */
const FILES: [language: string, path: string, text: string][] = [
  ["TypeScript", "src/long.ts", repeat(typescript)],
  ["C#", "src/Long.cs", `class Cart {\n${repeat(csharp)}}\n`],
  ["C", "src/long.c", repeat(c)],
  ["C++", "src/long.cpp", repeat(cpp)],
  ["PHP", "src/Long.php", `<?php\nclass Cart {\n${repeat(php)}}\n`],
  ["Ruby", "src/long.rb", `class Cart\n${repeat(ruby)}end\n`],
];

export function symbolClaims(): Promise<void> {
  const files = FILES.map(([, path, text]): [string, string] => [path, text]);
  return new Scratch([...manyFiles(200), ...files]).use(async (repo) => {
    for (const [language, path] of FILES) {
      const times = { file: [] as number[], symbol: [] as number[] };
      for (let round = 0; round < 15; round++) {
        for (const kind of ["file", "symbol"] as const) {
          const pattern = kind === "file" ? path : `${path}#total250`;
          let task = { id: "", scope: [] as { symbols?: string[] }[] };
          times[kind].push(
            await timed(async () => (task = (await repo.ambit(["claim", "Round", "-w", pattern])).task)),
          );
          if (kind === "symbol" && !task.scope[0]?.symbols) throw new Error(`${path} has no outline.`);
          await repo.ambit(["release", task.id]);
        }
      }
      const [file, symbol] = [median(times.file), median(times.symbol)];
      const title = `\`claim\` on a symbol in 5,000 lines of ${language}, over one on its file`;
      report(title, symbol / file, "x", 2, ms(symbol, file));
    }
  });
}
