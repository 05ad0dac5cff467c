// Copies between a worktree and a shared install. A hard link would let a change in one worktree reach the others.

import { chmodSync, constants, promises, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import pMap from "p-map";
import { parentsOf, statOf } from "../../base/files.js";
import type { Item } from "./contents.js";

/** A reflink where the file system has them, and else a plain copy. No file is overwritten. */
const copyMode = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

/** Unlike `pMap`, this fails only when nothing is being written any more. */
async function forEach<T>(all: T[], signal: AbortSignal, work: (item: T, index: number) => Promise<void>) {
  const errors: unknown[] = [];
  const attempt = async (item: T, index: number) => {
    if (errors.length === 0 && !signal.aborted) await work(item, index).catch((error) => errors.push(error));
  };
  await pMap(all, attempt, { concurrency: 8 });
  signal.throwIfAborted();
  if (errors.length > 0) throw errors[0];
}

/** Files are stored by their number, so that no tool takes a shared install for a project or for its dependencies. */
function storedFile(folder: string, index: number): string {
  return join(folder, "files", String(index));
}

function stampOf(file: string): string {
  const stats = statOf(file);
  return `${stats?.size} ${stats?.ctimeMs}`;
}

/** Copies a worktree's files to a folder. Returns a stamp for each item, which changes if its copy does. */
export async function store(worktree: string, items: Item[], folder: string, signal: AbortSignal): Promise<string[]> {
  const stamps = items.map(() => "");
  await promises.mkdir(join(folder, "files"));
  await forEach(items, signal, async ({ path, kind }, index) => {
    if (kind === "folder" || kind === "link") return;
    await promises.copyFile(join(worktree, path), storedFile(folder, index), copyMode);
    stamps[index] = stampOf(storedFile(folder, index));
  });
  return stamps;
}

/** Whether the worktree's own files leave room for these, with no link on the way to any of them. */
export function fitsInto(worktree: string, items: Item[]): boolean {
  const isAbsent = new Set<string>();
  return items.every(({ path, kind }) => {
    const parents = parentsOf(path);
    const isBelowAbsent = isAbsent.has(parents.at(-1) ?? "");
    if (!isBelowAbsent && !parents.every((parent) => statOf(join(worktree, parent))?.isDirectory())) return false;
    const found = isBelowAbsent ? undefined : statOf(join(worktree, path));
    if (!found) isAbsent.add(path);
    return !found || (kind === "folder" && found.isDirectory());
  });
}

export interface Stored {
  /** The name of the worktree in which the set-up ran. */
  origin: string;
  items: Item[];
  stamps: string[];
}

/** Copies stored files into a worktree. Throws if one of them is not as it was stored. */
export async function unpack(folder: string, stored: Stored, worktree: string, signal: AbortSignal): Promise<void> {
  const { origin, items, stamps } = stored;
  const moved = (text: string) => text.replaceAll(origin, basename(worktree));
  const folders = items.flatMap((item) => (item.kind === "folder" ? item : []));
  // Tools compare these times: Python for its bytecode, and npm for its record of node_modules.
  const keepTime = (path: string, mtimeMs: number) => utimesSync(path, mtimeMs / 1000, mtimeMs / 1000);
  await forEach(folders, signal, async ({ path }) => {
    await promises.mkdir(join(worktree, path), { recursive: true });
  });
  await forEach(items, signal, async (item, index) => {
    const [from, to] = [storedFile(folder, index), join(worktree, item.path)];
    if (item.kind === "link") return promises.symlink(moved(item.target), to);
    if (item.kind === "folder") return;
    if (item.kind === "file") await promises.copyFile(from, to, copyMode);
    else {
      const text = moved(await promises.readFile(from, "latin1"));
      await promises.writeFile(to, text, { encoding: "latin1", mode: item.mode, flag: "wx" });
    }
    if (stampOf(from) !== stamps[index]) throw new Error(`Its copy of ${item.path} has been changed.`);
    keepTime(to, item.mtimeMs);
  });
  for (const { path, mode, mtimeMs } of folders.toReversed()) {
    keepTime(join(worktree, path), mtimeMs);
    chmodSync(join(worktree, path), mode);
  }
}
