// Divides a TOML list among its items. Tools spread a list over lines when they add to it, which changes no item.

import { keyName } from "../../scope/keys.js";
import { commaPlace, type Entry, type Key, repeats } from "./tree.js";

interface List {
  /** The offsets of its lines, with the comments above it. */
  from: number;
  to: number;
  /** The offsets of `[`, and of the character after `]`. */
  brackets: [number, number];
  /** An item without a name has the key "". */
  items: Entry[];
}

type Own = Pick<Key, "key" | "name" | "line">;

/** Undefined unless all items have names, and either are all on one line or have a line each. */
export function divideList(text: string, own: Own, list: List): Key | undefined {
  const items: Entry[] = [];
  for (const item of list.items) {
    const last = items.at(-1);
    if (last?.key === item.key) last.end = item.end;
    else items.push({ ...item });
  }
  const keys = items.map(({ key }) => key);
  if (keys.includes("") || repeats(keys).length > 0) return undefined;
  const divide = text.slice(...list.brackets).includes("\n") ? divideBlock : divideLine;
  return divide(text, own, { ...list, items });
}

function itemKey(list: Own, { key }: Entry, head: string): Key {
  return { key, name: `${list.name}.${keyName(key)}`, line: list.line, head, tail: "" };
}

function divideLine(text: string, own: Own, { from, to, brackets: [open, close], items }: List): Key {
  const [first, second] = items;
  const [start, end] = [first?.start ?? close - 1, items.at(-1)?.end ?? close - 1];
  const separator = first && second ? text.slice(first.end, second.start) : ", ";
  return {
    ...own,
    head: text.slice(from, open + 1),
    keys: items.map((item) => itemKey(own, item, text.slice(item.start, item.end))),
    tail: text.slice(close - 1, to),
    isInline: true,
    write: (keys) => text.slice(from, start) + keys.map(({ head }) => head).join(separator) + text.slice(end, to),
  };
}

function divideBlock(text: string, own: Own, { from, to, brackets: [open, close], items }: List): Key | undefined {
  const lineEnd = (offset: number) => text.indexOf("\n", offset) + 1;
  const indentAt = (offset: number) => text.slice(text.lastIndexOf("\n", offset) + 1, offset);
  if (!items.every(({ start, end }) => indentAt(start).trim() === "" && lineEnd(end) < close)) return undefined;

  let next = lineEnd(open);
  let line = own.line + 1;
  const opening = text.slice(from, next);
  const keys = items.map((item): Key => {
    const [above, value] = [text.slice(next, item.start), text.slice(item.start, item.end)];
    next = lineEnd(item.end);
    const after = text.slice(item.end, next).replace(/^[ \t]*,/, "");
    const key = { ...itemKey(own, item, oneLine(above + value + after)), line: line + breaksIn(above) };
    line += breaksIn(above + value + after);
    return { ...key, written: above + value + commaPlace + after };
  });

  const last = items.at(-1);
  const endsInComma = !last || /^[ \t]*,/.test(text.slice(last.end, next));
  const [indent, lineBreak] = [last ? indentAt(last.start) : "    ", opening.endsWith("\r\n") ? "\r\n" : "\n"];
  const lineOf = ({ head, written = indent + head + commaPlace + lineBreak }: Key, index: number, all: Key[]) =>
    written.replace(commaPlace, endsInComma || index < all.length - 1 ? "," : "");
  return {
    ...own,
    head: opening.trimEnd(),
    keys,
    tail: text.slice(next, to).trimStart(),
    write: (chosen) => opening + chosen.map(lineOf).join("") + text.slice(next, to),
  };
}

function oneLine(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
}

function breaksIn(text: string): number {
  return text.split("\n").length - 1;
}
