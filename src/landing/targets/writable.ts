// Finds out whether a checkout can be updated before git tries, because git stops halfway and undoes nothing.

import { accessSync, constants } from "node:fs";
import { dirname, join, relative } from "node:path";
import { freeBytes } from "../../base/disk.js";
import { failedWith, messageOf } from "../../base/errors.js";
import { parentsOf, statOf } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import type { Repo } from "../../context/repo.js";
import { type Change, lookUp } from "../../git/objects.js";
import type { Worktree } from "../../git/repository.js";

export interface Hindrance {
  /** The changed paths that cannot be written. Empty if none can. */
  paths: string[];
  reason: string;
}

const { R_OK, W_OK, X_OK } = constants;
const stickyBit = 0o1000;
const blockSize = 4096;
/** With this much room, the files' sizes are not asked for. A write that fails even so is rolled back. */
const plentyBytes = 2 ** 30;

function accessError(path: string, mode: number): unknown {
  try {
    return accessSync(path, mode);
  } catch (error) {
    return error;
  }
}

/** Throws if the file system rejects the path. */
function whyNotReplaceable(checkout: string, path: string): string | undefined {
  const name = (file: string) => relative(checkout, file) || checkout;
  let folder = checkout;
  for (const parent of parentsOf(path).map((part) => join(checkout, part))) {
    if (!statOf(parent)?.isDirectory()) break;
    folder = parent;
    if (accessError(folder, R_OK | X_OK)) return `the folder ${name(folder)} cannot be read`;
  }
  if (accessError(folder, W_OK)) return `the folder ${name(folder)} is read-only`;
  const file = join(checkout, path);
  // The file system says whether a name is too long only when it is asked about it in a folder that exists.
  for (const part of relative(folder, file).split("/")) statOf(join(folder, part));
  const stats = statOf(file);
  if (!stats || stats.isSymbolicLink() || folder !== dirname(file)) return undefined;
  if (accessError(file, R_OK)) return `${path} cannot be read`;
  // Git replaces a file, so a read-only mode does not matter. An immutable flag does.
  if (failedWith(accessError(file, W_OK), "EPERM", "EROFS")) return `${path} is locked`;
  const { mode, uid } = statOf(folder) ?? stats;
  const user = process.getuid?.() ?? 0;
  return mode & stickyBit && ![0, uid, stats.uid].includes(user) ? `${path} belongs to another user` : undefined;
}

function problemWith(checkout: string, path: string): string | undefined {
  try {
    return whyNotReplaceable(checkout, path);
  } catch (error) {
    return failedWith(error, "ENAMETOOLONG") ? `the name ${path} is too long` : messageOf(error);
  }
}

/** Git writes its logs last, when the files have already changed. */
function readOnlyGitFile({ location }: Repo, { gitDir }: Worktree, branch: string): string | undefined {
  const log = join(location.commonDir, "logs", "refs", "heads", branch);
  return [gitDir, join(gitDir, "logs", "HEAD"), log, join(location.commonDir, "reftable")].find((path) => {
    const error = accessError(path, W_OK);
    return error && !failedWith(error, "ENOENT", "ENOTDIR");
  });
}

async function lackOfRoom({ git }: Repo, checkout: Worktree, changes: Change[]): Promise<string | undefined> {
  const free = freeBytes(checkout.path);
  if (free >= plentyBytes) return undefined;
  const ids = changes.flatMap(({ after }) => after?.id ?? []);
  const sizes = [...(await lookUp(git, ids)), statOf(join(checkout.gitDir, "index"))];
  const needed = sizes.reduce((sum, it) => sum + (it?.size ?? 0) + blockSize, 0);
  const kb = (bytes: number) => `${Math.ceil(bytes / 1024)} kB`;
  return needed > free ? `${checkout.path} needs ${kb(needed)}, and has ${kb(free)} free. Make room.` : undefined;
}

/** Why these changes could not be written to a checkout in full, if that can be known. */
export async function findHindrance(
  repo: Repo,
  checkout: Worktree,
  branch: string,
  changes: Change[],
): Promise<Hindrance | undefined> {
  const gitFile = readOnlyGitFile(repo, checkout, branch);
  if (gitFile) return { paths: [], reason: `${gitFile} is read-only. Make it writable.` };
  const found = changes.flatMap(({ path }) => {
    const problem = problemWith(checkout.path, path);
    return problem ? { path, problem } : [];
  });
  if (found.length > 0) {
    const problems = listSome([...new Set(found.map(({ problem }) => problem))], 3);
    return { paths: found.map(({ path }) => path), reason: `In ${checkout.path}, ${problems}. Change that.` };
  }
  const reason = await lackOfRoom(repo, checkout, changes);
  return reason === undefined ? undefined : { paths: [], reason };
}
