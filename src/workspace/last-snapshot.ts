// A workspace is read once more before it is reused, and by then it has seldom changed. Showing that costs a third of a
// new snapshot.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { attempt } from "../base/attempt.js";
import { readJson, statOf, writeJson } from "../base/files.js";
import { detachedHead, gitIn, type Slot } from "../context/slots.js";
import { splitNul } from "../git/git.js";
import type { Change } from "../git/objects.js";
import { unfinishedOperation } from "../git/repository.js";
import { requireAccess } from "./access.js";

/** A snapshot that is only a tree: nothing in it was left out, taken out, hidden or half done. */
interface PlainSnapshot {
  base: string;
  head: string;
  tree: string;
  changes: Change[];
  /** From `markOf`, before the files were read. */
  mark: string;
}

function fileOf({ gitDir }: Slot): string {
  return join(gitDir, "ambit-snapshot.json");
}

/** A file's times move in steps, so a second write within one step would not change them. */
function isSettled(ctimeMs: number, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 1000 === 0 ? 2100 : 25);
}

/**
 * Changes with the index, and with the files that differ from it, which are `paths`. Undefined if it could miss a change.
 */
export function markOf(slot: Slot, paths: string[]): string | undefined {
  return attempt(() => readMark(slot, paths));
}

function readMark(slot: Slot, paths: string[]): string | undefined {
  const now = Date.now();
  const files = [join(slot.gitDir, "index"), ...[...new Set(paths)].sort().map((path) => join(slot.path, path))];
  const hash = createHash("sha256").update(`${slot.task}`);
  for (const file of files) {
    const stats = statOf(file);
    if (stats && (stats.isDirectory() || !isSettled(stats.ctimeMs, now))) return undefined;
    hash.update(`\0${file}\0${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`);
  }
  return hash.digest("hex");
}

export function rememberSnapshot(slot: Slot, snapshot: PlainSnapshot): void {
  // This only saves time, so a full disk must not fail the snapshot.
  attempt(() => writeJson(fileOf(slot), snapshot));
}

/** The last snapshot from `base`, if a new one would be the same. `paths` are the files that git tracks or would add. */
export async function unchangedSnapshot(slot: Slot, base: string) {
  const last = readJson<PlainSnapshot>(fileOf(slot));
  if (last?.base !== base || last.head !== detachedHead(slot) || unfinishedOperation(slot.gitDir)) return undefined;
  // Git may have pruned a tree that was not saved.
  if (last.tree !== slot.saved?.tree) return undefined;
  const git = gitIn(slot);
  const flags = ["--porcelain=v1", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
  const [status, tracked] = await Promise.all([
    git.run(["-c", "core.untrackedCache=false", "status", ...flags]),
    git.run(["ls-files", "-z"]),
  ]);
  const onDisk = splitNul(requireAccess(status).stdout).filter((record) => record[1] !== " ");
  const paths = onDisk.map((record) => record.slice(3));
  if (markOf(slot, paths) !== last.mark) return undefined;
  return { ...last, paths: `\0${tracked.stdout}${paths.join("\0")}\0` };
}
