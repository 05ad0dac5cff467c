/** Converts a typed path or glob to one that is relative to the repository's root. */
import { canonical } from "./glob.js";
import { escapeGlob, hasWildcard, unescapeGlob } from "./syntax.js";

export interface Place {
  /** The absolute path of the work tree. */
  root: string;
  /** The current directory, relative to `root` ("" at the root). It is never read as a pattern. */
  cwd: string;
  /** Follows the symbolic links in an absolute path. The caller's shell may know `root` by another name. */
  realPath?: (path: string) => string;
}

/** The segments of a glob without braces, relative to the root, or the reason why the glob is invalid. */
export function locate(glob: string, place: Place): string[] | "outside" | "up-from-wildcard" {
  const root = namesIn(place.root);
  const names = glob.startsWith("/") ? [] : [...root, ...namesIn(place.cwd)].map(escapeGlob);
  for (const name of namesIn(glob)) {
    if (name !== "..") names.push(hasWildcard(name) ? name : escapeGlob(unescapeGlob(name)));
    else if (hasWildcard(names.pop() ?? "")) return "up-from-wildcard";
  }
  const isInside = (found: string[]) =>
    root.every((name, index) => canonical(escapeGlob(name), false) === canonical(found[index] ?? "", false));
  if (isInside(names)) return names.slice(root.length);
  // Only the way into the work tree is followed. A link in it is a file of its own.
  for (const [index, name] of names.entries()) {
    if (!place.realPath || hasWildcard(name)) break;
    const real = namesIn(place.realPath(`/${unescapeGlob(names.slice(0, index + 1).join("/"))}`)).map(escapeGlob);
    if (isInside(real)) return [...real.slice(root.length), ...names.slice(index + 1)];
  }
  return "outside";
}

/** The repository path for `text`, read as a plain path and not as a pattern. */
export function locateLiteral(text: string, place: Place): string | undefined {
  const names = locate(escapeGlob(text), place);
  return typeof names === "string" ? undefined : unescapeGlob(names.join("/"));
}

function namesIn(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}
