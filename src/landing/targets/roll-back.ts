// Undoes a half-written update of the user's checkout. Every step may be interrupted, and repeated.

import { mkdirSync, readFileSync, readlinkSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { failedWith } from "../../base/errors.js";
import { parentsOf, statOf } from "../../base/files.js";
import { pause } from "../../base/timing.js";
import { Git, GitError, joinNul } from "../../git/git.js";
import { type Change, gitlinkMode } from "../../git/objects.js";

const blockSize = 4096;
const maxKeptBytes = 16 * 2 ** 20;
/** Always the same, so that the next roll-back removes what an interrupted one has left. */
const temporaryName = ".ambit-restoring";
const [linkMode, executableMode] = ["120000", "100755"];

/** The content of files before a move, by path. */
export type Originals = Map<string, Buffer>;

/** Git deletes a file before it runs the filter that makes the new one. If the filter is broken, only a copy helps. */
export function readOriginals(checkout: string, changes: Change[]): Originals {
  const originals: Originals = new Map();
  let room = maxKeptBytes;
  for (const { path, before } of changes) {
    const stats = before && attempt(() => statOf(join(checkout, path)));
    const content = stats?.isFile() && stats.size <= room && attempt(() => readFileSync(join(checkout, path)));
    if (!content) continue;
    originals.set(path, content);
    room -= content.length;
  }
  return originals;
}

/** A version as git would write it, or undefined if git cannot. */
async function contentOf(git: Git, path: string, entry: Change["before"]): Promise<Buffer | undefined> {
  if (!entry || entry.mode === gitlinkMode) return undefined;
  const how = entry.mode === linkMode ? ["blob"] : ["--filters", `--path=${path}`];
  const { code, bytes } = await git.run(["cat-file", ...how, entry.id], { exits: [0, 128] });
  return code === 0 ? bytes : undefined;
}

/** An interrupted write ends at a block boundary. A file that the user shortened almost never does. */
function isWriteOf(content: Buffer, whole: Buffer | undefined): boolean {
  if (!whole) return false;
  return content.equals(content.length % blockSize === 0 ? whole.subarray(0, content.length) : whole);
}

function contentAt(file: string): Buffer | undefined {
  const stats = statOf(file);
  if (!stats || stats.isDirectory()) return undefined;
  return stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
}

/** Whether a link or a file stands where one of the path's folders would be. */
function isCutOff(checkout: string, path: string): boolean {
  return parentsOf(path).some((parent) => statOf(join(checkout, parent))?.isDirectory() === false);
}

async function removeAdded(git: Git, { path, after }: Change): Promise<boolean> {
  if (isCutOff(git.cwd, path)) return true;
  const content = contentAt(join(git.cwd, path));
  if (content?.length && !isWriteOf(content, await contentOf(git, path, after))) return true;
  if (content) rmSync(join(git.cwd, path));
  // `rmdir` refuses a folder that is not empty.
  for (const folder of [...parentsOf(path), path].reverse().map((part) => join(git.cwd, part)))
    if (folder !== process.cwd()) attempt(() => rmdirSync(folder));
  return true;
}

/** The old file stays until the new one is whole, unless the disk has no room for both. */
function replaceFile(file: string, content: Buffer, mode: number): void {
  const temporary = join(dirname(file), temporaryName);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(temporary, content, { mode });
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    // What is there came from the move, and a write that stops short is recognized by the next roll-back.
    if (!failedWith(error, "ENOSPC", "EDQUOT") || !statOf(file)?.isFile()) throw error;
    writeFileSync(file, content);
  }
}

/** Returns whether the path is now as it was before the move, or as the user has edited it since. */
async function restore(git: Git, { path, before, after }: Change, original?: Buffer): Promise<boolean> {
  if (!before || isCutOff(git.cwd, path)) return false;
  const file = join(git.cwd, path);
  attempt(() => rmSync(join(dirname(file), temporaryName)));
  const [stats, content] = [statOf(file), contentAt(file)];
  const wanted = original ?? (await contentOf(git, path, before));
  const mode = stats?.isSymbolicLink() ? linkMode : (stats?.mode ?? 0) & 0o100 ? executableMode : "100644";
  if (content && wanted?.equals(content) && (mode === before.mode || mode !== after?.mode)) return true;
  if (content && !isWriteOf(content, wanted) && !isWriteOf(content, await contentOf(git, path, after))) return true;
  if (before.mode !== linkMode && before.mode !== gitlinkMode) {
    if (wanted) replaceFile(file, wanted, before.mode === executableMode ? 0o777 : 0o666);
    return wanted !== undefined;
  }
  if (stats?.isDirectory()) return before.mode === gitlinkMode;
  // Git knows how this system makes links. They pass through no filter, and need no more room than is freed here.
  rmSync(file, { force: true });
  await git.run(["checkout-index", "-q", "-z", "--stdin"], { input: joinNul([path]), exits: [0, 1] });
  return statOf(file) !== undefined;
}

const maxLockRetries = 25;

async function restoreIndex(git: Git, changes: Change[], retries = maxLockRetries): Promise<void> {
  const index = new Map(
    (await git.records(["ls-files", "-s", "-z"])).map((record) => {
      const [, entry, path] = /^(\d+ \w+) \d\t(.*)$/s.exec(record) ?? [];
      return [path, entry];
    }),
  );
  const records = changes
    .filter(({ path, after }) => index.get(path) === (after && `${after.mode} ${after.id}`))
    .toSorted((a, b) => Number(Boolean(a.before)) - Number(Boolean(b.before)))
    .map(({ path, before, after }) =>
      before ? `${before.mode} ${before.id}\t${path}` : `0 ${after?.id.replace(/./g, "0")}\t${path}`,
    );
  if (records.length === 0) return;
  await git.run(["update-index", "-z", "--index-info"], { input: joinNul(records) }).catch(async (error) => {
    // The user's own git often holds the index for a moment, and may change it.
    if (retries === 0 || !(error instanceof GitError && error.reason.includes("index.lock"))) throw error;
    await pause(200);
    await restoreIndex(git, changes, retries - 1);
  });
}

/**
 * Undoes these changes in a checkout's files and index, and keeps what the user has edited since. A file that cannot be
 * restored is left as it is. Returns the paths of those.
 */
export async function rollBack(checkout: string, changes: Change[], originals?: Originals): Promise<string[]> {
  const git = new Git(checkout);
  await restoreIndex(git, changes);
  const left: string[] = [];
  // Added files go first: they may stand where a file must return, and removing them makes room.
  for (const change of changes.toSorted((a, b) => Number(Boolean(a.before)) - Number(Boolean(b.before)))) {
    const undoing = change.before ? restore(git, change, originals?.get(change.path)) : removeAdded(git, change);
    const isUndone = await undoing.catch((error) => (error instanceof GitError ? Promise.reject(error) : false));
    if (!isUndone) left.push(change.path);
  }
  await git.run(["update-index", "-q", "--refresh"], { exits: [0, 1, 128] });
  return left;
}
