import type { Syntax } from "../../symbols/language.js";
import { union } from "./order.js";
import type { Sides } from "./sides.js";

/** A line that lists plain names: `import { a, b } from "m"`, `use m::{a, b};`, `from m import a, b`. */
interface ListLine {
  head: string;
  names: string[];
  tail: string;
}

/** Names in braces: `import { a, b } from "m"` or `use m::{a, b};`. */
const BRACED_LIST = /^([^{}]*\{ *)([^{}\r\n]*[^{}\s,])(,? *\}[^{}]*)$/;
/** One line of a list that spans several lines: `  a, b,`. */
const CONTINUED_LIST = /^([ \t]+)([^{}()\r\n]*[^{}()\s,])(,\s*)$/;
const NAME = /^(type )?[\w$]+(::[\w$]+)*(( as |: )[\w$]+)?$/;

/** Whether `line` is the same import as `original`, with the same names or more. */
export function onlyAddsNames(original: string, line: string, syntax: Syntax): boolean {
  if (line === original) return true;
  const [before, after] = [parse(original, syntax), parse(line, syntax)];
  if (!before || !after || before.head !== after.head || before.tail !== after.tail) return false;
  return before.names.every((name) => after.names.includes(name));
}

/** Merges an import line to which both sides only added names. */
export function joinLists({ base, current, incoming }: Sides, syntax: Syntax): string | undefined {
  if (current === base) return incoming;
  if (incoming === base) return current;
  const [first, second] = [parse(incoming, syntax), parse(current, syntax)];
  const names = first && second && union(first.names, second.names);
  const comma = [incoming, current].some((line) => /\w, \w/.test(line)) ? ", " : ",";
  return names && first.head + names.join(comma) + first.tail;
}

function parse(line: string, syntax: Syntax): ListLine | undefined {
  const [, head, list, tail] =
    BRACED_LIST.exec(line) ?? syntax.importList?.exec(line) ?? CONTINUED_LIST.exec(line) ?? [];
  if (head === undefined || list === undefined || tail === undefined) return undefined;
  const names = list.split(/, ?/);
  return names.every((name) => NAME.test(name)) ? { head, names, tail } : undefined;
}
