import type { Git } from "../../git/git.js";
import { type Change, entryAt, type TreeEntry } from "../../git/objects.js";
import { readTextBlob } from "../../git/text.js";

/** How much of a change is found in some tree. */
export type Presence = "all" | "some" | "none";

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split(/\r?\n/)) if (line.trim()) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

export function isSameEntry(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

/**
 * Whether a file has the lines that a change adds or, if it only removes lines, lacks those. Unlike a merge, this still
 * gives an answer after the lines next to them were edited.
 */
export function presenceOfLines(before: string, after: string, now: string): Presence {
  const [old, made, found] = [countLines(before), countLines(after), countLines(now)];
  const beyond = (a: Map<string, number>, b: Map<string, number>) =>
    [...a].filter(([line, count]) => count > (b.get(line) ?? 0)).map(([line]) => line);
  const added = beyond(made, old);
  const [wanted, seen] = added.length > 0 ? [added, beyond(found, old)] : [beyond(old, made), beyond(old, found)];
  const seenLines = new Set(seen);
  const present = wanted.filter((line) => seenLines.has(line));
  if (present.length > 0 && present.length === wanted.length) return "all";
  // A closing brace says nothing about where it came from.
  return present.some((line) => /[\p{L}\p{N}]/u.test(line)) ? "some" : "none";
}

export async function presenceIn(git: Git, tree: string, { path, before, after }: Change): Promise<Presence> {
  const now = await entryAt(git, tree, path);
  if (isSameEntry(now, after)) return "all";
  if (isSameEntry(now, before) || !now || !after) return "none";
  const [old, made, found] = await Promise.all(
    [before, after, now].map((entry) => (entry ? readTextBlob(git, entry.id) : "")),
  );
  return old === undefined || made === undefined || found === undefined ? "none" : presenceOfLines(old, made, found);
}

/** Whether every one of these changes is found in `tree` as `accepts` asks. */
export async function allPresent(
  git: Git,
  tree: string,
  changes: Change[],
  accepts: Presence[] = ["all"],
): Promise<boolean> {
  for (const change of changes) if (!accepts.includes(await presenceIn(git, tree, change))) return false;
  return true;
}
