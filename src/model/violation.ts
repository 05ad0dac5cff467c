import { subtract } from "../scope/overlap.js";
import { fileRegion } from "../scope/parse.js";
import type { PathRules, Scope } from "../scope/region.js";
import { namesOverlap, topLevel } from "../scope/symbols.js";
import type { Task } from "./task.js";
import type { PathVersion } from "./task-state.js";

type Part = Pick<PathVersion, "path" | "symbols">;

/** Changes in the syntax of a scope: `path`, or `path#symbol`. `Task.unexcused` is stored in this form. */
export function labelsOf(parts: Part[]): string[] {
  return parts.flatMap(({ path, symbols }) => symbols?.map((symbol) => `${path}#${symbol}`) ?? path);
}

/** Whether two labels name the same lines, or one names a member of the other's symbol. */
export function labelsOverlap(a: string, b: string): boolean {
  return a === b || (a.includes("#") && b.includes("#") && namesOverlap(a, b));
}

/** The narrowest claim that covers these changes. */
export function entriesFor(parts: Part[]): Scope {
  return parts.map(({ path, symbols }) => ({
    ...fileRegion(path),
    mode: "write",
    ...(symbols && { symbols }),
  }));
}

/**
 * A task's scope for one file, without the parts that it claimed only after changing them. Returns undefined if that
 * applies to the whole file.
 */
export function withoutUnexcused(
  { scope, unexcused }: Pick<Task, "scope" | "unexcused">,
  path: string,
  rules: PathRules,
): Scope | undefined {
  if (unexcused.includes(path)) return undefined;
  const symbols = unexcused
    .filter((label) => label.startsWith(`${path}#`))
    .map((label) => label.slice(path.length + 1));
  if (symbols.length === 0) return scope;
  const kept = symbols.includes(topLevel) ? scope.filter((entry) => entry.symbols) : scope;
  return kept.flatMap((entry) => subtract(entry, [{ ...fileRegion(path), symbols }], rules) ?? []);
}

export function writeEntries(paths: string[]): Scope {
  return entriesFor(paths.map((path) => ({ path })));
}
