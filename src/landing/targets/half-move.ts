import { rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.js";
import { listFolder, readJson, readText, statOf, writeJson } from "../../base/files.js";
import { newId } from "../../base/ids.js";
import {
  findProcessesIn,
  identify,
  isOpenAnywhere,
  isOutOfReach,
  type ProcessId,
  terminateGroup,
  waitForGroupExit,
} from "../../base/processes.js";
import { pause } from "../../base/timing.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { branchTip, changesBetween } from "../../git/objects.js";
import { tableLock } from "../../git/ref-locks.js";
import type { Move } from "../../model/queue.js";
import { checkoutOf } from "./checkout.js";
import { rollBack } from "./roll-back.js";

type LocalMove = Pick<Move, "to" | "local" | "processes"> & {
  at: number;
  /** Set once the move has been rolled back, except for these paths. */
  left?: string[];
};

export function describeLeft(checkout: string, left: string[]): string {
  return `Ambit could not put back ${listSome(left)} in ${checkout}, and tries again before each landing.`;
}

/** Keeps what a roll-back could not undo for a later try, so that the queue need not wait for it. */
export function rememberLeft(
  repo: Repo,
  branch: string,
  { to, local }: Pick<Move, "to" | "local">,
  left: string[],
): void {
  if (left.length > 0) recordMove(repo, branch, { to, local, processes: [], left });
}

/** False if the processes in a folder cannot be listed. */
function hasNoGitRunning(folder: string): boolean {
  return findProcessesIn(folder)?.some((command) => /(^|\/)git[ -]/.test(command)) === false;
}

const briefLockMs = 300;
const openLockMs = 5000;

/** A git that lives has its lock open while it writes files, and otherwise keeps an empty one only for a moment. */
async function isLeftOver(lock: string, found: Stats): Promise<boolean> {
  for (const began = Date.now(); Date.now() - began < openLockMs; await pause(50)) {
    const now = statOf(lock);
    if (now?.ino !== found.ino || now.mtimeMs !== found.mtimeMs) return false;
    if (Date.now() - began >= briefLockMs && isOpenAnywhere(lock) === false) return true;
  }
  // Where open files cannot be seen, the time that has passed must do.
  return !isOpenAnywhere(lock);
}

/**
 * Git leaves its locks behind only when it is killed. A lock belongs to the move if it was created after the move
 * began, and either no git process is running, or the lock was created right at the start, is still empty, and is not
 * in use. The lock of a user's `git switch` is empty too, and without it that git would leave the checkout half changed.
 */
async function removeStaleLocks(repo: Repo, branch: string, move: LocalMove): Promise<void> {
  const checkout = await checkoutOf(repo.location, branch);
  const refLock = join(repo.location.commonDir, "refs", "heads", `${branch}.lock`);
  if (readText(refLock)?.trim() === move.to) rmSync(refLock, { force: true });
  const inCheckout = checkout ? ["index.lock", "HEAD.lock"].map((name) => join(checkout.gitDir, name)) : [];
  for (const lock of [refLock, ...inCheckout]) {
    const stats = statOf(lock);
    if (!stats || stats.mtimeMs < move.at - 1000) continue;
    const isEmptyAndEarly = stats.size === 0 && stats.mtimeMs < move.at + 5000;
    if (hasNoGitRunning(checkout?.path ?? repo.checkout) || (isEmptyAndEarly && (await isLeftOver(lock, stats))))
      rmSync(lock, { force: true });
  }
  // A git in any worktree may hold one of these, so only the lock itself can tell.
  for (const lock of new Set([repo.location.commonDir, checkout?.gitDir ?? []].flat().map(tableLock))) {
    const stats = statOf(lock);
    if (stats && stats.mtimeMs >= move.at - 1000 && (await isLeftOver(lock, stats))) rmSync(lock, { force: true });
  }
}

/** Undoes the local changes of an interrupted move, unless the branch already reached the new commit. */
export async function clearHalfMove(
  { repo, output }: Context<"repo" | "output">,
  branch: string,
  move: LocalMove,
): Promise<void> {
  const [refProcess, filesProcess] = move.processes;
  if (refProcess) await terminateGroup(refProcess, 1000);
  if (filesProcess && !(await waitForGroupExit(filesProcess, 1000))) await terminateGroup(filesProcess, 1000);
  for (const process of move.processes.filter(isOutOfReach)) {
    if (!(await waitForGroupExit(process, 5000)))
      throw new UserError(
        "busy",
        `An earlier landing's git (pid ${process.pid}) may still run, and cannot be inspected here.`,
        ["Try again when it has ended."],
      );
  }
  if (!move.local) return;

  if (!move.left) await removeStaleLocks(repo, branch, move);
  // The user may have switched branches while this waited for their lock.
  const checkout = await checkoutOf(repo.location, branch);
  const tip = await branchTip(repo.git, `refs/heads/${branch}`);
  if (!tip || !checkout || checkout.operation || !move.local.checkout) return;
  const [planned, since] = await Promise.all([
    changesBetween(repo.git, move.local.from, move.to),
    changesBetween(repo.git, move.local.from, tip.commit),
  ]);
  const committed = new Set(since.map(({ path }) => path));
  const halfDone = planned.filter(({ path }) => !committed.has(path) && (move.left?.includes(path) ?? true));
  const left = halfDone.length > 0 ? await rollBack(checkout.path, halfDone) : [];
  rememberLeft(repo, branch, move, left);
  if (left.length > 0) output.note(describeLeft(checkout.path, left));
}

type RecordedMove = LocalMove & { branch: string; mover: ProcessId };

function recordMove(repo: Repo, branch: string, move: Omit<LocalMove, "at">): string {
  const file = join(repo.stateDir, "moves", `${newId("")}.json`);
  writeJson(file, { ...move, at: Date.now(), branch, mover: identify(process.pid) } satisfies RecordedMove);
  return file;
}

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
  const file = recordMove(repo, branch, move);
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
export async function clearRecordedMoves(ctx: Context<"repo" | "output">, branch: string): Promise<void> {
  for (const move of recordedMoves(ctx.repo).filter((recorded) => recorded.branch === branch)) {
    await clearHalfMove(ctx, branch, move);
    rmSync(move.file, { force: true });
  }
}
