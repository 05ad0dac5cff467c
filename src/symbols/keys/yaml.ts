import { isMap, isScalar, type ParsedNode, parseDocument } from "yaml";
import { attempt } from "../../base/attempt.js";
import type { Entry, Format } from "./tree.js";

function entriesOf(text: string, value: ParsedNode | null): Entry[] | undefined {
  if (!isMap(value) || (value.flow && value.items.length > 0)) return undefined;
  if (!value.items.every(({ key }) => isScalar(key))) return undefined;
  return value.items.map(({ key, value: inner }) => {
    const [start, keyEnd] = key.range;
    const entries = entriesOf(text, inner);
    // The parser counts the white space after a value as part of it.
    const end = entries?.at(-1)?.end ?? start + text.slice(start, inner?.range[1] ?? keyEnd).trimEnd().length;
    return { key: isScalar(key) ? key.source : "", start, end, entries };
  });
}

export const format: Format = {
  hasBrackets: false,
  // Very deep nesting overflows the stack.
  parse: (text) =>
    attempt(() => {
      // The parser's own search for duplicate keys takes quadratic time.
      const { contents, errors } = parseDocument(text, { uniqueKeys: false });
      const entries = contents ? entriesOf(text, contents) : [];
      return errors.length === 0 ? { key: "", start: 0, end: text.length, entries } : undefined;
    }),
};
