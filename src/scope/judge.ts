import { canonical, globsOf } from "./glob.js";
import { lockfiles } from "./lockfiles.js";
import { isOpen, isProtected, matches, matchesSymbol } from "./match.js";
import { overlap } from "./overlap.js";
import type { Entry, PathRules, Region, Scope } from "./region.js";
import { coversName, namesIn, outermost, REST } from "./symbols.js";
import { escapeGlob, lastName } from "./syntax.js";

/**
 * Whether a scope may write a path. Protected paths need no test here: they are removed from an agent's claim when it
 * is made.
 */
export function mayWrite(scope: Scope, path: string, rules: PathRules): boolean {
  return (
    scope.some((entry) => entry.mode !== "read" && matches(entry, path, rules)) ||
    isOpen(path, rules) ||
    isLockfileOfWritableManifest(scope, path, rules)
  );
}

export function undeclared(scope: Scope, paths: string[], rules: PathRules): string[] {
  return paths.filter((path) => !mayWrite(scope, path, rules));
}

/** Which symbols of a file the scope may write. Undefined when it may write all of the file, or none of it. */
export function writableSymbols(
  scope: Scope,
  path: string,
  rules: PathRules,
): { only: string[] } | { except: string[] } | undefined {
  const entries = scope.filter((entry) => entry.mode !== "read" && matches(entry, path, rules));
  if (entries.length === 0 || isOpen(path, rules)) return undefined;
  const isWritable = (symbol: string) => entries.some((entry) => matchesSymbol(entry, path, symbol, rules));
  const names = namesIn(entries);
  const forbidden = names.filter((name) => !isWritable(name));
  if (isWritable(REST)) return forbidden.length > 0 ? { except: outermost(forbidden) } : undefined;
  // A list cannot express "this class except one member", so such a class is left out.
  return { only: outermost(names.filter((name) => !forbidden.some((member) => coversName(name, member)))) };
}

const manifests = new Map(Object.entries(lockfiles));
const foldedManifests = new Map([...manifests].map(([lockfile, manifest]) => [lockfile.toLowerCase(), manifest]));

function isLockfileOfWritableManifest(scope: Scope, path: string, rules: PathRules): boolean {
  const name = lastName(path);
  const manifest = (rules.ignoreCase ? foldedManifests : manifests).get(canonical(name, rules.ignoreCase));
  if (manifest === undefined || isProtected(path, rules)) return false;

  const directory = path.slice(0, -name.length);
  if (mayWrite(scope, directory + manifest, rules)) return true;

  // In a monorepo, the lockfile is in a directory above its packages. A manifest could be added to any directory, so an
  // entry counts here only if it names the manifest explicitly.
  const members: Region = { pattern: `${escapeGlob(directory)}**/${manifest}`, kind: "files" };
  const names = (entry: Entry) =>
    globsOf(entry, rules.ignoreCase).some((glob) => glob.at(-1) === canonical(manifest, rules.ignoreCase));
  return scope.some(
    (entry) => entry.mode !== "read" && names(entry) && overlap(entry, members, { ...rules, open: [] }) !== undefined,
  );
}
