/** The fast step of finding an overlap: a path that matches two globs, ignoring exclusions. */
import { align, type Char, canonical, type Glob, MANY, type Name, ONE, type Starred } from "./glob.js";

/**
 * A path that matches both globs, or undefined if there is none. The path may contain a `.` or `..` segment, even if a
 * path without one exists.
 */
export function sharedPath(a: Glob, b: Glob, ignoreCase: boolean): string | undefined {
  const names = intersect(a, b, ignoreCase ? unifyFoldedNames : unifyExactNames);
  return names
    ?.filter((name) => name !== MANY)
    .map(exampleName)
    .join("/");
}

/** A quick test that `outer` matches every path of `inner`. True is certain, but false may be wrong. */
export function plainlyCovers(outer: Glob, inner: Glob): boolean {
  const coversChar = (wide: Char, narrow: Char | typeof MANY) => narrow !== MANY && (wide === ONE || wide === narrow);
  return align(outer, inner, (wide, narrow) => {
    if (typeof wide === "string" || narrow === MANY) return wide === narrow;
    return align<Char, Char | typeof MANY>(wide, [...narrow], coversChar);
  });
}

type Unify<T> = (a: T, b: T) => T | undefined;

const unifyExactNames = nameUnifier((a, b) => a === b);
const unifyFoldedNames = nameUnifier((a, b) => a === b || canonical(a, true) === canonical(b, true));

function nameUnifier(same: (a: string, b: string) => boolean): Unify<Name> {
  const unifyChars: Unify<Char> = (a, b) => (a === ONE ? b : b === ONE || same(a, b) ? a : undefined);
  return (a, b) => {
    if (typeof a === "string" && typeof b === "string") return same(a, b) ? a : undefined;
    return intersect<Char>(typeof a === "string" ? [...a] : a, typeof b === "string" ? [...b] : b, unifyChars);
  };
}

/** A pattern that matches only what both `a` and `b` match. Used for a path's segments and for a name's characters. */
function intersect<T>(a: Starred<T>, b: Starred<T>, unify: Unify<T>): Starred<T> | undefined {
  if (!a.includes(MANY)) return overlay(b, a as readonly T[], unify);
  if (!b.includes(MANY)) return overlay(a, b as readonly T[], unify);

  // If both have a star, only their starts and ends can conflict, because each star can match the other's middle.
  const [headA, middleA, tailA] = splitAtStars(a);
  const [headB, middleB, tailB] = splitAtStars(b);
  const head = zip(headA, headB, unify);
  const tail = head && zip(tailA.reverse(), tailB.reverse(), unify);
  if (!head || !tail) return undefined;
  const sameMiddle = middleA.length === middleB.length && middleA.every((item, index) => item === middleB[index]);
  return [...head, ...middleA, ...(sameMiddle ? [] : middleB), ...tail.reverse()];
}

function overlay<T>(pattern: Starred<T>, items: readonly T[], unify: Unify<T>): T[] | undefined {
  const owners: number[] = [];
  if (!align(pattern, items, (part, item) => unify(item, part) !== undefined, owners)) return undefined;
  return items.map((item, index) => {
    const part = pattern[owners[index] as number] as T | typeof MANY;
    return part === MANY ? item : (unify(item, part) as T);
  });
}

function splitAtStars<T>(items: Starred<T>): [T[], Starred<T>, T[]] {
  const first = items.indexOf(MANY);
  const end = items.lastIndexOf(MANY) + 1;
  return [items.slice(0, first) as T[], items.slice(first, end), items.slice(end) as T[]];
}

/** Unifies the items pair by pair, and keeps the rest of the longer list. */
function zip<T>(a: T[], b: T[], unify: Unify<T>): T[] | undefined {
  const unified = a.length > b.length ? [...a] : [...b];
  for (let index = 0; index < a.length && index < b.length; index++) {
    const item = unify(a[index] as T, b[index] as T);
    if (item === undefined) return undefined;
    unified[index] = item;
  }
  return unified;
}

/** An example name for a pattern. A star becomes `x` only where needed: `x.test.ts`, but `index.ts` for `index*.ts`. */
function exampleName(name: Name): string {
  if (typeof name === "string") return name;
  let text = "";
  for (const char of name) {
    if (typeof char === "string") text += char;
    else if (char === ONE || text === "" || /[-._]/.test(text.slice(-1))) text += "x";
  }
  return text;
}
