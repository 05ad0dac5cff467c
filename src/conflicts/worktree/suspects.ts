import { listSome, shorten } from "../../base/words.js";
import type { Git } from "../../git/git.js";
import { readTextBlob } from "../../git/text.js";
import type { Conflict } from "../../model/outcome.js";
import { hasSymbolsOrKeys } from "../../symbols/languages.js";
import { entriesMovedIntoRelease, isChangelog } from "../rules/changelog.js";

/** The three commits or trees of a merge. */
export interface Parents {
  base: string;
  current: string;
  incoming: string;
}

/** Finds a problem in a file that merged without a conflict. */
export async function findMergeProblem(
  git: Git,
  path: string,
  parents: Parents,
  tree: string,
): Promise<Conflict | undefined> {
  const mayDuplicate = hasSymbolsOrKeys(path);
  if (!mayDuplicate && !isChangelog(path)) return undefined;
  const roots = [tree, parents.current, parents.incoming, ...(mayDuplicate ? [] : [parents.base])];
  const [merged, current = "", incoming = "", base = ""] = await Promise.all(
    roots.map((root) => readTextBlob(git, `${root}:${path}`)),
  );
  if (merged === undefined) return undefined;
  if (mayDuplicate) {
    const names = await (await import("../rules/duplicates.js")).newDuplicates(path, { current, incoming }, merged);
    return names.length > 0
      ? {
          path,
          kind: "duplicate",
          symbols: names,
          detail: `It now has ${listSome(names)} twice, which neither side had.`,
        }
      : undefined;
  }
  const entries = entriesMovedIntoRelease({ base, current, incoming }, merged).map(
    (entry) => `"${shorten(entry, 60)}"`,
  );
  return entries.length > 0
    ? {
        path,
        kind: "changelog",
        detail: `${listSome(entries, 3)} was added as unreleased, and is now listed under a release.`,
      }
    : undefined;
}
