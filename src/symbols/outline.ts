import type { Syntax } from "./language.js";
import { type Grammar, grammarOf } from "./languages.js";
import { withTree } from "./parser.js";
import type { Line, Part } from "./parts.js";
import { splitText } from "./text.js";
import { walk } from "./walk.js";

export interface Outline {
  /** The symbols in file order. A name is repeated for overloads, accessors and `impl` blocks. */
  symbols: Pick<Part, "name" | "kind" | "startLine" | "endLine">[];
  /** Symbols, imports and frames, in file order. */
  parts: Part[];
  lines: Line[];
  syntax: Syntax;
}

// Merging, verifying and looking for duplicates all parse the same few versions of a file, so outlines are cached.
const CACHE_SIZE = 6;
let cache: { grammar: Grammar; text: string; outline: Outline | undefined }[] = [];

/**
 * Parses a file. Undefined for an unsupported language, a syntax error, or a file that is too large or too deeply
 * nested. The result is shared, so do not change it.
 */
export async function outline(path: string, text: string): Promise<Outline | undefined> {
  const grammar = grammarOf(path);
  if (!grammar) return undefined;
  const known = cache.find((entry) => entry.grammar === grammar && entry.text === text);
  if (known) return known.outline;
  const result = await parse(grammar, text);
  cache = [{ grammar, text, outline: result }, ...cache.slice(0, CACHE_SIZE - 1)];
  return result;
}

async function parse(grammar: Grammar, text: string): Promise<Outline | undefined> {
  const { lines } = splitText(text);
  const syntax = await grammar.language.load();
  const source = lines.join("");
  const readable = syntax.preprocess ? syntax.preprocess(source) : source;
  if (readable === undefined) return undefined;
  const layout = await withTree(grammar.name, readable, (root) => walk(root, syntax, lines));
  if (!layout) return undefined;
  const symbols = layout.parts
    .filter((part) => part.name !== part.parent?.name)
    .map(({ name, kind, startLine, endLine }) => ({ name, kind, startLine, endLine }));
  return { symbols, ...layout };
}
