/** Converts a typed path or glob to one that is relative to the repository's root. */
import { canonical } from "./glob.js";
import { escapeGlob, hasWildcard, unescapeGlob } from "./syntax.js";

export interface Place {
  /** The absolute path of the work tree. */
  root: string;
  /** The current directory, relative to `root` ("" at the root). It is never read as a pattern. */
  cwd: string;
}

/** The segments of a glob without braces, relative to the root, or the reason why the glob is invalid. */
export function locate(glob: string, place: Place): string[] | "outside" | "up-from-wildcard" {
  const root = namesIn(place.root);
  const names = glob.startsWith("/") ? [] : [...root, ...namesIn(place.cwd)].map(escapeGlob);
  for (const name of namesIn(glob)) {
    if (name !== "..") names.push(hasWildcard(name) ? name : escapeGlob(unescapeGlob(name)));
    else if (hasWildcard(names.pop() ?? "")) return "up-from-wildcard";
  }
  const inside = root.every(
    (name, index) => canonical(escapeGlob(name), false) === canonical(names[index] ?? "", false),
  );
  return inside ? names.slice(root.length) : "outside";
}

/** The repository path for `text`, read as a plain path and not as a pattern. */
export function locateLiteral(text: string, place: Place): string | undefined {
  const names = locate(escapeGlob(text), place);
  return typeof names === "string" ? undefined : unescapeGlob(names.join("/"));
}

function namesIn(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}
