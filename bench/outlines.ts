/** Outlines every source file of real repositories, and counts those for which a claim falls back to the whole file. */
import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Node, Parser } from "web-tree-sitter";
import { type Grammar, grammarOf } from "../src/symbols/languages.js";
import { outline } from "../src/symbols/outline.js";
import { loadParser } from "../src/symbols/parser.js";
import { isBlank, splitText } from "../src/symbols/text.js";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { verbose: { type: "boolean" } } });
if (positionals.length === 0) {
  console.error("Usage: npm run bench:outlines -- [--verbose] REPO…");
  console.error("--verbose names each file that falls back, with the first line that the grammar rejects.");
  process.exit(2);
}

const parsers = new Map<string, Parser>();

function firstError(node: Node): Node {
  const inner = node.children.find((child) => child.hasError);
  return inner ? firstError(inner) : node;
}

async function causeOf(grammar: Grammar, text: string): Promise<{ cause: string; line?: string }> {
  const { lines } = splitText(text);
  const { preprocess = (source: string) => source } = await grammar.language.load();
  const source = preprocess(lines.join(""));
  if (source === undefined) return { cause: "braces or #if lines that do not pair up, or a very long statement" };
  const parser = parsers.get(grammar.name) ?? (await loadParser(grammar.name));
  parsers.set(grammar.name, parser);
  const tree = parser.parse(source);
  const row = tree?.rootNode.hasError ? firstError(tree.rootNode).startPosition.row : undefined;
  tree?.delete();
  if (row === undefined) return { cause: "too large or too deeply nested" };
  return { cause: "syntax that the grammar rejects", line: `${row + 1}: ${lines[row]?.trim().slice(0, 100)}` };
}

for (const repo of positionals) {
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", repo, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });
  const totals = new Map<string, { files: number; lines: number; inSymbols: number; causes: string[] }>();
  console.log(`${basename(resolve(repo))} at ${git("rev-parse", "--short", "HEAD").trim()}`);
  for (const path of git("ls-files", "-z").split("\0")) {
    const grammar = grammarOf(path);
    if (!grammar || !lstatSync(join(repo, path), { throwIfNoEntry: false })?.isFile()) continue;
    const total = totals.get(grammar.language.name) ?? { files: 0, lines: 0, inSymbols: 0, causes: [] };
    totals.set(grammar.language.name, total);
    const text = readFileSync(join(repo, path), "utf8");
    const found = await outline(path, text);
    total.files++;
    if (found) {
      const code = found.lines.filter((line) => !isBlank(line.text) && !line.comment);
      total.lines += code.length;
      total.inSymbols += code.filter(({ parts }) => parts.every((part) => part.name || part.role === "import")).length;
      continue;
    }
    const { cause, line } = await causeOf(grammar, text);
    total.causes.push(cause);
    if (values.verbose) console.log(`    ${path}:${line ?? ` ${cause}`}`);
  }
  for (const [language, { files, lines, inSymbols, causes }] of totals) {
    const share = Math.round((100 * inSymbols) / Math.max(lines, 1));
    console.log(`  ${language}: ${causes.length} of ${files} files fall back to the whole file`);
    for (const cause of new Set(causes)) console.log(`    ${causes.filter((it) => it === cause).length}: ${cause}`);
    console.log(`    In the others, ${share}% of the lines of code are in a symbol or an import.`);
  }
}
