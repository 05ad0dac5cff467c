// Divides the lines of a data file among its keys.

import { keyName } from "../../scope/keys.js";
import { splitText } from "../text.js";

/** A key and its value, by offsets in the text. The document is one too. */
export interface Entry {
  key: string;
  start: number;
  end: number;
  /** Set if the value is a map. */
  entries?: Entry[];
  /** Divides a value that is no map, if its items have names. `from` and `to` are the offsets of its lines. */
  divide?(own: Pick<Key, "key" | "name" | "line">, from: number, to: number): Key | undefined;
}

/** Each function takes a text with no byte order mark, whose last line has a line break. */
export interface Format {
  /** Returns undefined for a syntax error. */
  read(text: string): Key | undefined;
  /** What the text means, with a `Map` for each map. Undefined for a syntax error. */
  value(text: string): unknown;
  /** The names of the keys that the text has twice. */
  repeated?(text: string): string[];
  /** The one name of a key that a user may spell in several ways. */
  canonical?(typed: string): string;
}

export interface Key {
  key: string;
  /** The full dotted name, which is "" for the document. */
  name: string;
  line: number;
  /** Its lines before those of its keys, with the comments above it. Without `keys`, these are all its lines. */
  head: string;
  /** Set if the value is an empty map, or a map whose keys have lines of their own. */
  keys?: Key[];
  tail: string;
  /**
   * Set where a tool lays the other keys out anew when it adds one. The text of such keys is then without layout, and
   * this writes the file's lines for them.
   */
  write?(keys: Key[]): string;
  /** True if all its keys are on one line. */
  isInline?: boolean;
  /** How it was written, for the `write` of a key above it. */
  written?: string;
  /** True for a dependency of a dependency, which the package manager lists by itself. */
  isIndirect?: boolean;
}

/** Stands where a comma goes if another key follows. That way, adding a key does not change the one before it. */
export const commaPlace = "\0";

/** `hasBrackets` says whether a map is closed by a bracket, and its entries are separated by commas. */
export function divideLines(
  text: string,
  parse: (text: string) => Entry | undefined,
  { hasBrackets = false } = {},
): Key | undefined {
  const { lines } = splitText(text);
  const document = text.trim() === "" ? { key: "", start: 0, end: 0, entries: [] } : parse(text);
  const lineStart = (offset: number) => (offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1);
  const lineEnd = (offset: number) => text.indexOf("\n", Math.max(0, offset - 1)) + 1;
  const lineNumbers = new Map<number, number>();
  lines.reduce((offset, { length }, index) => {
    lineNumbers.set(offset, index + 1);
    return offset + length;
  }, 0);

  const canDivide = (entries: Entry[], { end }: Entry) =>
    new Set(entries.map(({ key }) => key)).size === entries.length &&
    entries.every(({ start }) => text.slice(lineStart(start), start).trim() === "") &&
    entries.every((entry) => !hasBrackets || lineEnd(entry.end) < end);

  function read(entry: Entry, name: string, from: number, to: number): Key {
    const { key, start, end, entries } = entry;
    const upToEnd = (offset: number) =>
      hasBrackets && name
        ? text.slice(offset, end) + commaPlace + text.slice(end, to).replace(/^[ \t]*,/, "")
        : text.slice(offset, to);
    const own = { key, name, line: lineNumbers.get(lineStart(start)) ?? 1 };
    const divided = entry.divide?.(own, from, to);
    if (divided) return divided;
    if (!entries?.[0] || !canDivide(entries, entry))
      return { ...own, head: upToEnd(from), keys: entries?.length === 0 ? [] : undefined, tail: "" };

    // What stands above the first key of a YAML or TOML file is about the file.
    const headEnd = name || hasBrackets ? lineEnd(start + 1) : lineStart(entries[0].start);
    let next = Math.min(headEnd, lineStart(entries[0].start));
    const head = text.slice(from, next);
    const keys = entries.map((child) => {
      const childFrom = next;
      next = lineEnd(child.end);
      return read(child, name ? `${name}.${keyName(child.key)}` : keyName(child.key), childFrom, next);
    });
    return { ...own, head, keys, tail: upToEnd(next) };
  }

  return document && read(document, "", 0, text.length);
}

export function textOf({ head, keys = [], tail, write }: Key, hasNext = false): string {
  if (write) return write(keys);
  const end = (text: string) => text.replace(commaPlace, hasNext ? "," : "");
  return end(head) + keys.map((key, index) => textOf(key, index < keys.length - 1)).join("") + end(tail);
}

/** Every key below this one, in file order. */
export function allKeys({ keys = [] }: Key): Key[] {
  return keys.flatMap((key) => [key, ...allKeys(key)]);
}

export function byKey(parent?: Key): Map<string, Key> {
  return new Map(parent?.keys?.map((child) => [child.key, child]));
}

/** The items that are in the list more than once. */
export function repeats(items: string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(items.filter((item) => seen.size === seen.add(item).size))];
}
