import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { attempt } from "../../base/attempt.js";
import type { Entry, Format } from "./tree.js";

function entryOf(node: AST.TOMLKeyValue | AST.TOMLTable): Entry {
  const entries = node.type === "TOMLTable" && node.kind === "standard" ? node.body.map(entryOf) : undefined;
  return { key: getStaticTOMLValue(node.key).join("."), start: node.range[0], end: node.range[1], entries };
}

/** A table is one key of the document, however many dots its name has. The tables of one `[[list]]` are one value. */
export const format: Format = {
  hasBrackets: false,
  parse(text) {
    const nodes = attempt(() => parseTOML(text).body[0].body);
    if (!nodes) return undefined;
    const entries: Entry[] = [];
    const lists = new Set<string>();
    for (const node of nodes) {
      const [entry, last] = [entryOf(node), entries.at(-1)];
      const list = [...lists].find((name) => `${entry.key}.`.startsWith(`${name}.`));
      if (list === undefined) entries.push(entry);
      else if (last?.key === list) last.end = entry.end;
      // The list is spread over the file.
      else return undefined;
      if (node.type === "TOMLTable" && node.kind === "array") lists.add(list ?? entry.key);
    }
    return { key: "", start: 0, end: text.length, entries };
  },
};
