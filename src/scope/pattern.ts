/** Interprets one typed pattern, after any leading `!` has been removed. */

import { UserError } from "../base/errors.js";
import { hasKeys, keyName } from "./keys.js";
import { locate, locateLiteral, type Place } from "./locate.js";
import type { Region } from "./region.js";
import { dottedNames, ownerOfTopLevel, topLevel } from "./symbols.js";
import { expandBraces, hasExtension, hasWildcard, lastName, maskEscapes, unescapeGlob } from "./syntax.js";

export interface Context {
  /** The whole pattern, for messages. */
  typed: string;
  place: Place;
  lookUp(path: string): "file" | "directory" | undefined;
}

/** One interpretation of a pattern. It applies if `ifTracked` is undefined, or is a path that git tracks. */
interface Reading {
  glob: string;
  ifTracked?: string;
}

const SPECIAL = /[\\*?{}#]/;
const SYMBOL = /^#?[\p{L}_$][\p{L}\p{M}\p{N}_$]*(\.#?[\p{L}_$][\p{L}\p{M}\p{N}_$]*)*$/u;
/** Each reading costs lookups in git, and few segments of a real path contain special characters. */
const MAX_READINGS = 8;

/** The interpretations of `text`. The first takes the longest prefix as a plain path, and the last takes none. */
export function readingsOf(text: string, place: Place): Reading[] {
  const rootEnd = `${text}/`.startsWith(`${place.root}/`) ? place.root.length : 0;
  const plainUpTo = (end: number) => escapeAll(text.slice(0, end)) + escapeTemplates(text.slice(end));
  const readings: Reading[] = [{ glob: plainUpTo(rootEnd) }];
  let start = rootEnd;
  for (const { index } of text.matchAll(/[/#]|$/g)) {
    if (readings.length > MAX_READINGS) break;
    if (index <= start || !SPECIAL.test(text.slice(start, index))) continue;
    start = index;
    const ifTracked = locateLiteral(text.slice(0, index), place);
    if (ifTracked) readings.unshift({ glob: plainUpTo(index), ifTracked });
  }
  return readings;
}

function escapeAll(text: string): string {
  return text.replace(/[\\*?{}#]/g, "\\$&");
}

/**
 * Escapes `{{name}}`. It is a template placeholder in a file name, since as a brace pattern it would just mean `name`.
 */
function escapeTemplates(text: string): string {
  return text.replace(/\\.|\{\{[^{},\\/*?]*\}\}/gs, (found) => (found.startsWith("{") ? escapeAll(found) : found));
}

/** One region for each alternative of the braces, which must be balanced and few enough to expand. */
export function regionsOf(written: string, context: Context): Region[] {
  const glob = withDottedNamespaces(written);
  refuseWindowsSeparator(glob, context);
  return expandBraces(glob).map((alternative) => withSymbols(alternative, context));
}

/** `Cart.php#Shop.Cart` for `Cart.php#\Shop\Cart`. A backslash before a letter escapes nothing. */
function withDottedNamespaces(glob: string): string {
  return glob.replace(/(?<=\.php#)[^/]+$/, (names) =>
    names.replace(/(?<=^|[,{])\\(?=\p{L})/gu, "").replace(/(?<=\w)\\(?=\p{L})/gu, "."),
  );
}

/** Makes every lookup that `regionsOf` could make, whatever the results. It does not throw for an invalid pattern. */
export function probe(glob: string, context: Context): void {
  escapesStarAfterDirectory(glob, context);
  for (const alternative of expandBraces(glob)) {
    for (const path of [alternative, alternative.slice(0, symbolMark(alternative))]) {
      try {
        regionOf(path, context);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }
  }
}

export function badPattern(typed: string, cause: string, hint: string): UserError {
  return new UserError("bad-pattern", `The pattern ${quote(typed)} ${cause}.`, [hint]);
}

/** Quotes a pattern for a message. It shortens a long pattern, and escapes control characters. */
export function quote(pattern: string): string {
  const short = pattern.length > 120 ? `${pattern.slice(0, 120)}…` : pattern;
  return `"${short.replace(/\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;
}

function refuseWindowsSeparator(glob: string, context: Context): void {
  const escapesNothing = glob.replace(/\\[\\*?{},#!~]/g, "").includes("\\");
  if (escapesNothing || escapesStarAfterDirectory(glob, context)) {
    throw badPattern(
      context.typed,
      "has a backslash that looks like a Windows separator",
      "Separate directories with /. A backslash only escapes one of * ? { } , # ! ~ \\",
    );
  }
}

/**
 * `src\*.ts` is a valid pattern for a file called `src*.ts`. But if `src` is a directory, it is probably a Windows
 * path.
 */
function escapesStarAfterDirectory(glob: string, { place, lookUp }: Context): boolean {
  const before = /^([^\\]*[^\\/])\\\*/.exec(glob)?.[1];
  if (before === undefined) return false;
  const [directory, whole] = [locateLiteral(before, place), locateLiteral(unescapeGlob(glob), place)];
  const tracked = whole ? lookUp(whole) : undefined;
  return directory !== undefined && (directory === "" || lookUp(directory) === "directory") && !tracked;
}

/** The index of a `#` that may start symbols: it is in the last name, and not at its start. A key may have a slash. */
function symbolMark(glob: string): number | undefined {
  const first = maskEscapes(glob).indexOf("#");
  if (first > 0 && hasKeys(glob.slice(0, first)) && !hasWildcard(glob)) return first;
  const nameStart = glob.lastIndexOf("/") + 1;
  const hash = maskEscapes(glob).indexOf("#", nameStart);
  return hash > nameStart ? hash : undefined;
}

function isSymbol(name: string): boolean {
  return name === topLevel || SYMBOL.test(ownerOfTopLevel(name) ?? name);
}

function withSymbols(glob: string, context: Context): Region {
  const hash = symbolMark(glob);
  if (hash === undefined) return regionOf(glob, context);

  const file = regionOf(glob.slice(0, hash), context);
  const symbols = glob
    .slice(hash + 1)
    .normalize("NFC")
    .split(",");
  const wellFormed = symbols.every(isSymbol);
  const orEscape = "If the # is part of a file's name, write \\#.";
  if (file.kind === "literal") {
    if (hasKeys(file.pattern) && symbols.every((key) => /^[^.*?]([^*?]*[^.*?])?$/.test(key)))
      return { ...file, symbols: symbols.map((key) => (key === topLevel ? key : keyName(key))) };
    if (wellFormed) return { ...file, symbols };
    const dotted = dottedNames(symbols.join(","));
    if (dotted.every(isSymbol)) return { ...file, symbols: dotted };
    throw badPattern(
      context.typed,
      "has no symbol name after its #",
      `Write file#name or file#Class.method. ${orEscape}`,
    );
  }
  if (!wellFormed) return regionOf(glob, context);
  throw badPattern(
    context.typed,
    "names a symbol in something other than a single file",
    `Name the file, as in src/cart.ts#addItem. ${orEscape}`,
  );
}

function regionOf(glob: string, context: Context): Region {
  const names = namesOf(glob, context);
  let asDirectory = ["", ".", ".."].includes(lastName(glob));
  while (names.at(-1) === "**") {
    names.pop();
    asDirectory = true;
  }
  if (names.length === 0) return { pattern: "**", kind: "tree" };

  const pattern = names.join("/").normalize("NFC");
  const plain = !hasWildcard(pattern);
  const tracked = plain ? context.lookUp(unescapeGlob(names.join("/"))) : undefined;
  // A submodule or a link is tracked as a file, yet the shell completes its name with a slash.
  if (tracked === "file" && asDirectory) return { pattern, kind: "tree" };
  if (tracked === "directory" || asDirectory) return { pattern: `${pattern}/**`, kind: "tree" };
  if (tracked !== "file" && !hasExtension(lastName(pattern))) return { pattern, kind: "tree" };
  return plain ? { pattern: unescapeGlob(pattern), kind: "literal" } : { pattern, kind: "files" };
}

function namesOf(glob: string, { typed, place }: Context): string[] {
  if (glob === "") throw badPattern(typed, "has an empty alternative", "Remove the stray comma or the empty braces.");
  const names = glob.startsWith("~/") ? "outside" : locate(glob, place);
  if (names === "outside") {
    throw badPattern(
      typed,
      "is outside the repository",
      `Name a path inside ${place.root}, relative to where you are.`,
    );
  }
  if (names === "up-from-wildcard") {
    throw badPattern(typed, "has .. after a wildcard", "Write the path without going down and up again.");
  }
  if (names.some((name) => name.toLowerCase() === ".git")) {
    throw badPattern(typed, "is inside .git", "Git's own files cannot be claimed. Name files of the work tree.");
  }
  return names;
}
