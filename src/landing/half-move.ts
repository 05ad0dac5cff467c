import { readFileSync, readlinkSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder, parentsOf, readJson, readText, statOf, writeJson } from "../base/files.js";
import { newId } from "../base/ids.js";
import { identify, type ProcessId, processesIn, terminateGroup, waitForGroupExit } from "../base/processes.js";
import type { Repo } from "../context/repo.js";
import { Git, joinNul } from "../git/git.js";
import { branchTip, type Change, changesBetween, gitlinkMode } from "../git/objects.js";
import type { Worktree } from "../git/repository.js";
import type { Move } from "../model/queue.js";
import { checkoutOf } from "./checkout.js";

const blockSize = 4096;

type LocalMove = Pick<Move, "to" | "local" | "processes"> & { at: number };

/** Whether the file at a path is what an interrupted move would have left there, and so is not the user's work. */
async function isFromMove(git: Git, { path, before, after }: Change): Promise<boolean> {
  const file = join(git.cwd, path);
  const stats = statOf(file);
  if (!stats || stats.isDirectory()) return true;
  const content = stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  for (const entry of [after, before]) {
    if (!entry || entry.mode === gitlinkMode) continue;
    const { code, bytes } = await git.run(["cat-file", "--filters", `--path=${path}`, entry.id], { exits: [0, 128] });
    // An interrupted write ends at a block boundary. A file that the user shortened almost never does.
    const written = content.length % blockSize === 0 ? bytes.subarray(0, content.length) : bytes;
    if (code === 0 && content.equals(written)) return true;
  }
  return false;
}

/** Undoes these changes in a checkout's files and index. Keeps what the user has edited since. */
export async function rollBack(checkout: string, changes: Change[]): Promise<void> {
  const git = new Git(checkout);
  const fromMove: Change[] = [];
  for (const change of changes) if (await isFromMove(git, change)) fromMove.push(change);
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
  if (records.length > 0) await git.run(["update-index", "-z", "--index-info"], { input: joinNul(records) });

  for (const { path } of fromMove) {
    if (statOf(join(checkout, path))?.isDirectory() !== false) continue;
    if (parentsOf(path).some((parent) => statOf(join(checkout, parent))?.isSymbolicLink())) continue;
    rmSync(join(checkout, path));
    for (const parent of parentsOf(path)
      .reverse()
      .map((folder) => join(checkout, folder))) {
      if (listFolder(parent).length === 0 && parent !== process.cwd()) rmdirSync(parent);
    }
  }
  // Without -f, git does not overwrite existing files. Without -u, it needs no lock, which the user's git may hold.
  const restored = fromMove.filter(({ before }) => before).map(({ path }) => path);
  await git.run(["checkout-index", "-q", "-z", "--stdin"], { input: joinNul(restored), exits: [0, 1] });
  await git.run(["update-index", "-q", "--refresh"], { exits: [0, 1, 128] });
}

/** Always false except on Linux, where the processes in a folder can be listed. */
function hasNoGitRunning(folder: string): boolean {
  return process.platform === "linux" && !processesIn(folder).some((command) => /^(\S*\/)?git[ -]/.test(command));
}

/**
 * Git leaves its locks behind only when it is killed. A lock belongs to the move if it was created after the move
 * began, and either no git process is running, or the lock was created right at the start and is still empty.
 */
function removeStaleLocks(repo: Repo, branch: string, move: LocalMove, checkout?: Worktree): void {
  const refLock = join(repo.location.commonDir, "refs", "heads", `${branch}.lock`);
  if (readText(refLock)?.trim() === move.to) rmSync(refLock, { force: true });
  const inCheckout = checkout ? ["index.lock", "HEAD.lock"].map((name) => join(checkout.gitDir, name)) : [];
  for (const lock of [refLock, ...inCheckout]) {
    const stats = statOf(lock);
    if (!stats || stats.mtimeMs < move.at - 1000) continue;
    const isEmptyAndEarly = stats.size === 0 && stats.mtimeMs < move.at + 5000;
    if (isEmptyAndEarly || hasNoGitRunning(checkout?.path ?? repo.checkout)) rmSync(lock, { force: true });
  }
}

/** Undoes the local changes of an interrupted move, unless the branch already reached the new commit. */
export async function clearHalfMove(repo: Repo, branch: string, move: LocalMove): Promise<void> {
  const [refProcess, filesProcess] = move.processes;
  if (refProcess) await terminateGroup(refProcess, 1000);
  if (filesProcess && !(await waitForGroupExit(filesProcess, 1000))) await terminateGroup(filesProcess, 1000);
  if (!move.local) return;

  const checkout = await checkoutOf(repo.location, branch);
  removeStaleLocks(repo, branch, move, checkout);
  const tip = await branchTip(repo.git, `refs/heads/${branch}`);
  if (!tip || !checkout || checkout.operation || !move.local.checkout) return;
  const [planned, since] = await Promise.all([
    changesBetween(repo.git, move.local.from, move.to),
    changesBetween(repo.git, move.local.from, tip.commit),
  ]);
  const committed = new Set(since.map(({ path }) => path));
  const halfDone = planned.filter(({ path }) => !committed.has(path));
  if (halfDone.length > 0) await rollBack(checkout.path, halfDone);
}

type RecordedMove = LocalMove & { branch: string; mover: ProcessId };

/**
 * In a team, another machine may finish a move, but it cannot clean up this clone. So the clone keeps its own record of
 * the move until `work` has returned normally.
 */
export async function withMoveRecord<T>(
  repo: Repo,
  branch: string,
  move: Omit<LocalMove, "at">,
  work: () => Promise<T>,
): Promise<T> {
  if (!repo.team) return work();
  const file = join(repo.stateDir, "moves", `${newId("")}.json`);
  writeJson(file, { ...move, at: Date.now(), branch, mover: identify(process.pid) } satisfies RecordedMove);
  const result = await work();
  rmSync(file, { force: true });
  return result;
}

export function recordedMoves({ stateDir }: Repo): (RecordedMove & { file: string })[] {
  return listFolder(join(stateDir, "moves")).flatMap((name) => {
    const file = join(stateDir, "moves", name);
    const move = name.endsWith(".json") ? readJson<RecordedMove>(file) : undefined;
    return move ? { ...move, file } : [];
  });
}

/** Only the branch's drainer may call this, because then no other move of the branch can be running. */
export async function clearRecordedMoves(repo: Repo, branch: string): Promise<void> {
  for (const move of recordedMoves(repo).filter((recorded) => recorded.branch === branch)) {
    await clearHalfMove(repo, branch, move);
    rmSync(move.file, { force: true });
  }
}
