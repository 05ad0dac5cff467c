// Divides the lines of a JSON, YAML or TOML file among its keys.

import { keyName } from "../../scope/keys.js";
import { splitText } from "../text.js";

/** A key and its value, by offsets in the text. The document is one too. */
export interface Entry {
  key: string;
  start: number;
  end: number;
  /** Set if the value is a map. A list is never divided, because its items have no names. */
  entries?: Entry[];
}

export interface Format {
  /** Returns undefined for a syntax error. */
  parse(text: string): Entry | undefined;
  /** Whether a map is closed by a bracket, and its entries are separated by commas. */
  hasBrackets: boolean;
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
}

/** Stands where a comma goes if another key follows. That way, adding a key does not change the one before it. */
export const commaPlace = "\0";

const maxLength = 500_000;

export async function formatOf(path: string): Promise<Format> {
  if (/\.toml$/i.test(path)) return (await import("./toml.js")).format;
  return (/\.ya?ml$/i.test(path) ? await import("./yaml.js") : await import("./json.js")).format;
}

/** Returns undefined if the text does not parse, is too long, or cannot be divided. */
export function readKeys({ parse, hasBrackets }: Format, source: string): Key | undefined {
  if (source.length > maxLength || source.includes(commaPlace)) return undefined;
  const { lines } = splitText(source);
  const text = lines.join("");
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

  const root = document && read(document, "", 0, text.length);
  return root?.keys && root;
}

export function textOf({ head, keys = [], tail }: Key, hasNext = false): string {
  const end = (text: string) => text.replace(commaPlace, hasNext ? "," : "");
  return end(head) + keys.map((key, index) => textOf(key, index < keys.length - 1)).join("") + end(tail);
}

/** Every key below this one, in file order. */
export function allKeys({ keys = [] }: Key): Key[] {
  return keys.flatMap((key) => [key, ...allKeys(key)]);
}
