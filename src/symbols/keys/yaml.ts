import { isMap, isScalar, isSeq, type ParsedNode, parseAllDocuments, parseDocument } from "yaml";
import { attempt } from "../../base/attempt.js";
import { divideLines, type Entry, type Format, repeats } from "./tree.js";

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

/** The parser's own search for duplicate keys takes quadratic time. */
const options = { uniqueKeys: false, merge: false, logLevel: "error" } as const;

function parse(text: string): Entry | undefined {
  const { contents, errors } = parseDocument(text, options);
  const entries = contents ? entriesOf(text, contents) : [];
  return errors.length === 0 ? { key: "", start: 0, end: text.length, entries } : undefined;
}

function repeatedIn(node: unknown, at: string): string[] {
  if (isSeq(node)) return node.items.flatMap((item, index) => repeatedIn(item, `${at}${index}.`));
  if (!isMap(node)) return [];
  const pairs = node.items.flatMap(({ key, value }) => (isScalar(key) ? [{ name: at + key.source, value }] : []));
  return [
    ...repeats(pairs.map(({ name }) => name)),
    ...pairs.flatMap(({ name, value }) => repeatedIn(value, `${name}.`)),
  ];
}

// Very deep nesting overflows the stack, and an alias without its anchor throws.
export const format: Format = {
  read: (text) => attempt(() => divideLines(text, parse)),
  value: (text) =>
    attempt(() => {
      const document = parseDocument(text, options);
      return document.errors.length === 0 ? (document.toJS({ mapAsMap: true }) ?? new Map()) : undefined;
    }),
  repeated: (text) =>
    attempt(() =>
      parseAllDocuments(text, options).flatMap((it) => (it.errors.length === 0 ? repeatedIn(it.contents, "") : [])),
    ) ?? [],
};
