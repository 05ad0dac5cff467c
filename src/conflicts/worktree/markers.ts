import type { Git } from "../../git/git.js";
import { readBlob } from "../../git/objects.js";

const edge = /^(<{7,}|>{7,}|\|{7,}) \S.*$|^(<{7}|>{7}|\|{7})$/s;
/** `conflict-marker-size` can make markers shorter, and then only the label identifies them. */
const labelled = /^(<+|>+) ambit\/\S+\/(current|incoming)(:.*)?$/s;
const middle = /^={7}$/;

/** In prose, a row of equals signs underlines a heading. */
export function isProse(path: string): boolean {
  return /\.(md|markdown|mdx|rst|txt|adoc)$|(^|\/)[A-Z]+$/.test(path);
}

/** Whether a text has conflict markers, other than lines like markers that its sides already had. */
export function hasNewMarkers(path: string, text: string, sides: string[]): boolean {
  const isMarker = (line: string) => edge.test(line) || labelled.test(line) || (middle.test(line) && !isProse(path));
  const markersOf = (source: string) => source.split(/\r?\n/).filter(isMarker);
  const known = sides.flatMap(markersOf);
  return markersOf(text).some((line) => {
    const at = known.indexOf(line);
    return at < 0 || !known.splice(at, 1);
  });
}

/** The `paths` that have markers in `tree` which none of the commits in `sides` has. */
export async function withNewMarkers(git: Git, paths: string[], tree: string, sides: string[]): Promise<string[]> {
  const read = async (root: string, path: string) => (await readBlob(git, `${root}:${path}`))?.toString("latin1") ?? "";
  const marked: string[] = [];
  for (const path of paths) {
    const text = await read(tree, path);
    if (!hasNewMarkers(path, text, [])) continue;
    if (hasNewMarkers(path, text, await Promise.all(sides.map((side) => read(side, path))))) marked.push(path);
  }
  return marked;
}
