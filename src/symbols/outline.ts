import type { Syntax } from "./language.js";
import { type Grammar, grammarOf } from "./languages.js";
import { withTree } from "./parser.js";
import type { Line, Part } from "./parts.js";
import { splitText } from "./text.js";
import { walk } from "./walk.js";

export interface Outline {
  /** In file order. A name recurs for overloads, accessors and `impl` blocks. */
  symbols: Pick<Part, "name" | "kind" | "startLine" | "endLine">[];
  /** Symbols, imports and frames, in file order. */
  parts: Part[];
  lines: Line[];
  syntax: Syntax;
}

// A merge, its guard and the search for duplicates each ask for the same few versions of a file.
const REMEMBERED = 6;
let recent: { grammar: Grammar; text: string; outline: Outline | undefined }[] = [];

/** Undefined for a language without symbols, and for a file that does not parse. Callers share the result. */
export async function outline(path: string, text: string): Promise<Outline | undefined> {
  const grammar = grammarOf(path);
  if (!grammar) return undefined;
  const known = recent.find((entry) => entry.grammar === grammar && entry.text === text);
  if (known) return known.outline;
  const result = await parse(grammar, text);
  recent = [{ grammar, text, outline: result }, ...recent.slice(0, REMEMBERED - 1)];
  return result;
}

async function parse(grammar: Grammar, text: string): Promise<Outline | undefined> {
  const { lines } = splitText(text);
  const syntax = await grammar.language.load();
  const source = lines.join("");
  const sheet = await withTree(grammar.name, syntax.preprocess?.(source) ?? source, (root) =>
    walk(root, syntax, lines),
  );
  if (!sheet) return undefined;
  const symbols = sheet.parts
    .filter((part) => part.name !== part.parent?.name)
    .map(({ name, kind, startLine, endLine }) => ({ name, kind, startLine, endLine }));
  return { symbols, ...sheet };
}
