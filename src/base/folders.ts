// Folders that a program has left read-only or unreadable, as Go's module cache and tests of permissions do.

import { chmodSync, lstatSync, promises, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { attempt } from "./attempt.js";
import { failedWith } from "./errors.js";

interface Reopening {
  /** Paths that are not entered. */
  skip?: Set<string>;
  /** Make files readable too. */
  files?: boolean;
}

function grant(path: string, bits: number): Stats {
  const stats = lstatSync(path);
  if ((stats.mode & bits) !== bits) chmodSync(path, stats.mode | bits);
  return stats;
}

/** Gives the owner full access to a folder and all folders in it, where that is allowed. Follows no link. */
export function reopenFolder(root: string, { skip, files }: Reopening = {}): void {
  const folders = attempt(() => lstatSync(root))?.isDirectory() ? [root] : [];
  for (const folder of folders) {
    const stats = attempt(() => grant(folder, 0o700));
    // A folder with two links has no folder in it, so it need not be read.
    if (!files && stats?.nlink === 2) continue;
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (entry.isDirectory()) {
        const path = join(folder, entry.name);
        if (!skip?.has(path)) folders.push(path);
      } else if (files && entry.isFile()) attempt(() => grant(join(folder, entry.name), 0o400));
    }
  }
}

/** Deletes a folder, whatever its permissions. Returns false if some of it stays, such as another user's files. */
export async function removeFolder(path: string): Promise<boolean> {
  const remove = (maxRetries: number) =>
    promises.rm(path, { recursive: true, force: true, maxRetries }).then(
      () => true,
      (error) => (failedWith(error, "EACCES", "EPERM", "ENOTEMPTY", "EBUSY") ? false : Promise.reject(error)),
    );
  if (await remove(0)) return true;
  reopenFolder(path);
  // A process that is just ending may still write there.
  return remove(3);
}
