/** The quick half of overlap: a path that two globs share, with no regard to exclusions. */
import { align, type Char, canonical, type Glob, MANY, type Name, ONE, type Starred } from "./glob.js";

/**
 * Undefined proves that the globs share no path. A path that is returned fits both, but may hold a `.` or `..`
 * segment where another choice would not.
 */
export function sharedPath(a: Glob, b: Glob, ignoreCase: boolean): string | undefined {
  const names = intersect(a, b, ignoreCase ? meetFoldedNames : meetExactNames);
  return names
    ?.filter((name) => name !== MANY)
    .map(spell)
    .join("/");
}

/** Whether `outer` holds every path of `inner` because its wildcards lie over the other's. False proves nothing. */
export function plainlyCovers(outer: Glob, inner: Glob): boolean {
  const coversChar = (wide: Char, narrow: Char | typeof MANY) => narrow !== MANY && (wide === ONE || wide === narrow);
  return align(outer, inner, (wide, narrow) => {
    if (typeof wide === "string" || narrow === MANY) return wide === narrow;
    return align<Char, Char | typeof MANY>(wide, [...narrow], coversChar);
  });
}

type Meet<T> = (a: T, b: T) => T | undefined;

const meetExactNames = namesMeetingBy((a, b) => a === b);
const meetFoldedNames = namesMeetingBy((a, b) => a === b || canonical(a, true) === canonical(b, true));

function namesMeetingBy(same: (a: string, b: string) => boolean): Meet<Name> {
  const meetChars: Meet<Char> = (a, b) => (a === ONE ? b : b === ONE || same(a, b) ? a : undefined);
  return (a, b) => {
    if (typeof a === "string" && typeof b === "string") return same(a, b) ? a : undefined;
    return intersect<Char>(typeof a === "string" ? [...a] : a, typeof b === "string" ? [...b] : b, meetChars);
  };
}

/** A sequence whose every instance fits both. It serves for the names of a path and for the characters of a name. */
function intersect<T>(a: Starred<T>, b: Starred<T>, meet: Meet<T>): Starred<T> | undefined {
  if (!a.includes(MANY)) return overlay(b, a as readonly T[], meet);
  if (!b.includes(MANY)) return overlay(a, b as readonly T[], meet);

  // With a star on each side only the ends can disagree: either star takes in the other side's middle.
  const [headA, middleA, tailA] = splitAtStars(a);
  const [headB, middleB, tailB] = splitAtStars(b);
  const head = zip(headA, headB, meet);
  const tail = head && zip(tailA.reverse(), tailB.reverse(), meet);
  if (!head || !tail) return undefined;
  const sameMiddle = middleA.length === middleB.length && middleA.every((item, index) => item === middleB[index]);
  return [...head, ...middleA, ...(sameMiddle ? [] : middleB), ...tail.reverse()];
}

function overlay<T>(pattern: Starred<T>, items: readonly T[], meet: Meet<T>): T[] | undefined {
  const owners: number[] = [];
  if (!align(pattern, items, (part, item) => meet(item, part) !== undefined, owners)) return undefined;
  return items.map((item, index) => {
    const part = pattern[owners[index] as number] as T | typeof MANY;
    return part === MANY ? item : (meet(item, part) as T);
  });
}

function splitAtStars<T>(items: Starred<T>): [T[], Starred<T>, T[]] {
  const first = items.indexOf(MANY);
  const end = items.lastIndexOf(MANY) + 1;
  return [items.slice(0, first) as T[], items.slice(first, end), items.slice(end) as T[]];
}

/** Meets the items pair by pair, and keeps the rest of the longer list. */
function zip<T>(a: T[], b: T[], meet: Meet<T>): T[] | undefined {
  const met = a.length > b.length ? [...a] : [...b];
  for (let index = 0; index < a.length && index < b.length; index++) {
    const item = meet(a[index] as T, b[index] as T);
    if (item === undefined) return undefined;
    met[index] = item;
  }
  return met;
}

/** A star is filled only where the name would look wrong without: `x.test.ts`, but `index.ts` for `index*.ts`. */
function spell(name: Name): string {
  if (typeof name === "string") return name;
  let text = "";
  for (const char of name) {
    if (typeof char === "string") text += char;
    else if (char === ONE || text === "" || /[-._]/.test(text.slice(-1))) text += "x";
  }
  return text;
}
