/** From a path or glob as it was typed, to where it lies in the repository. */
import { canonical } from "./glob.js";
import { escapeGlob, hasWildcard, unescapeGlob } from "./syntax.js";

export interface Place {
  /** The absolute path of the work tree. */
  root: string;
  /** Relative to `root`, and "" there. Its characters are never special. */
  cwd: string;
}

/** The segments of a glob without braces, relative to the root, or why it has none. */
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

/** The repository path that `text` names when none of its characters is special. */
export function locateLiteral(text: string, place: Place): string | undefined {
  const names = locate(escapeGlob(text), place);
  return typeof names === "string" ? undefined : unescapeGlob(names.join("/"));
}

function namesIn(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}
