// The shared installs of a repository. Each is a folder, which gets its name only when it is complete.

import { mkdirSync, renameSync, rmdirSync, rmSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { freeBytes } from "../../base/disk.js";
import { listFolder, readJson, statOf, writeJson } from "../../base/files.js";
import { removeFolder } from "../../base/folders.js";
import { newId } from "../../base/ids.js";
import type { Repo } from "../../context/repo.js";
import { tryLock } from "../../store/mutex.js";
import type { Item } from "./contents.js";
import { type Stored, store } from "./transfer.js";

/** What came of a set-up: files to copy, files that hold for one tree only, or nothing that can be shared. */
export type Shared = ({ kind: "files" } & Stored) | { kind: "by-tree" | "none" };

const maxWithFiles = 3;
const maxWithout = 30;

/** Without a lockfile, a fresh install may come to give other versions. */
const maxAgeMs = 24 * 3_600_000;

const recordName = "install.json";
const partPrefix = "part-";

function shelfOf({ workspaces }: Repo): string {
  return join(workspaces, "installs");
}

function locksFolder({ stateDir }: Repo): string {
  return join(stateDir, "locks", "installs");
}

export function lockOf(repo: Repo, name: string): string {
  return join(locksFolder(repo), name);
}

export function folderOf(repo: Repo, name: string): string {
  return join(shelfOf(repo), name);
}

function isCurrent(folder: string): boolean {
  return Date.now() - (statOf(join(folder, recordName))?.mtimeMs ?? 0) < maxAgeMs;
}

/** Reads what is shared under a key, and counts that as a use of it. */
export function findShared(repo: Repo, key: string): Shared | undefined {
  const folder = folderOf(repo, key);
  if (!isCurrent(folder)) return undefined;
  attempt(() => utimesSync(folder, new Date(), new Date()));
  return readJson<Shared>(join(folder, recordName));
}

/** The record goes first, so that what a crash leaves is not used. */
export async function dropShared(repo: Repo, name: string): Promise<void> {
  attempt(() => rmSync(join(folderOf(repo, name), recordName)));
  await removeFolder(folderOf(repo, name));
}

async function publish(repo: Repo, key: string, fill: (folder: string) => Promise<Shared>): Promise<void> {
  const name = newId(partPrefix);
  const unlock = tryLock(lockOf(repo, name));
  if (!unlock) return publish(repo, key, fill);
  const part = folderOf(repo, name);
  try {
    // A set-up may have written a token among its files.
    mkdirSync(part, { recursive: true, mode: 0o700 });
    writeJson(join(part, recordName), await fill(part));
    if (findShared(repo, key)) return;
    await dropShared(repo, key);
    renameSync(part, folderOf(repo, key));
  } finally {
    await removeFolder(part).finally(unlock);
  }
}

export function shareVerdict(repo: Repo, key: string, kind: "by-tree" | "none"): Promise<void> {
  return publish(repo, key, async () => ({ kind }));
}

/** Stores a worktree's files, unless that would take much of the room that is left. */
export function shareFiles(repo: Repo, key: string, worktree: string, items: Item[], signal: AbortSignal) {
  const bytes = items.reduce((sum, item) => sum + (item.kind === "link" ? 0 : item.size), 0);
  if (freeBytes(worktree) < 4 * bytes) return shareVerdict(repo, key, "none");
  return publish(repo, key, async (folder) => {
    const stamps = await store(worktree, items, folder, signal);
    return { kind: "files", origin: basename(worktree), items, stamps };
  });
}

/** Runs `work` unless a live process holds the lock. */
async function unlessLocked(file: string, work: () => unknown): Promise<void> {
  const unlock = tryLock(file);
  try {
    if (unlock) await work();
  } finally {
    unlock?.();
  }
}

function hasFiles(folder: string): boolean {
  return statOf(join(folder, "files")) !== undefined;
}

/** Removes all but the installs that were used last, or all of them. A process that is copying one then sets up itself. */
export async function trimShelf(repo: Repo, { all = false } = {}): Promise<void> {
  const usedAt = (name: string) => statOf(folderOf(repo, name))?.mtimeMs ?? 0;
  const room = { files: maxWithFiles, verdicts: maxWithout };
  for (const name of listFolder(shelfOf(repo)).sort((a, b) => usedAt(b) - usedAt(a))) {
    const folder = folderOf(repo, name);
    if (name.startsWith(partPrefix)) await unlessLocked(lockOf(repo, name), () => removeFolder(folder));
    else if (all || !isCurrent(folder) || room[hasFiles(folder) ? "files" : "verdicts"]-- <= 0)
      await dropShared(repo, name);
  }
  for (const name of listFolder(locksFolder(repo))) {
    const file = lockOf(repo, name);
    const isOld = Date.now() - (statOf(file)?.mtimeMs ?? Infinity) > maxAgeMs;
    if (isOld) await unlessLocked(file, () => rmSync(file, { force: true }));
  }
  if (all) attempt(() => rmdirSync(shelfOf(repo)));
}

export function countShared(repo: Repo): number {
  return listFolder(shelfOf(repo)).filter((name) => !name.startsWith(partPrefix) && hasFiles(folderOf(repo, name)))
    .length;
}
