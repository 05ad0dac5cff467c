// Updates a task after its pull request is merged or closed.

import { hasCode } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Pull } from "../../forge/forge.js";
import type { Host } from "../../forge/open.js";
import { logCommits } from "../../git/history.js";
import { isAncestor, resolveCommit } from "../../git/objects.js";
import type { CheckResult } from "../../model/outcome.js";
import type { Landing, Task } from "../../model/task.js";
import type { OpenPull } from "../../model/task-state.js";
import { closeConflict, fileHandOverCards, unhold } from "../../store/cards.js";
import { release } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";

/** Returns a task to the `in-review` phase when it has nothing to add to its pull request. */
export async function returnToPullRequest(tx: Transaction, task: Task, why: string): Promise<void> {
  await unhold(tx, task, why);
  await closeConflict(tx, task.id, why);
  await tx.append(task.id, "review.kept", {});
}

/** Returns the commits that a merged pull request created, oldest first. A rebase creates several. */
async function landingsOf(
  { git }: Repo,
  { remote }: Host,
  { id }: Task,
  review: OpenPull,
  pull: Pull,
): Promise<Landing[]> {
  const tip = await remote.tip(pull.base);
  const merged = tip && pull.mergeCommit && (await resolveCommit(git, pull.mergeCommit));
  const notes = [`Merged as ${pull.url}. To bring your own ${pull.base} up to date: git pull`];
  const unchecked = review.checks.map(
    ({ name, command }): CheckResult => ({
      name,
      command,
      status: "not-run",
      output: "the forge merged another tree than the one that Ambit checked",
    }),
  );
  if (!merged) return [{ commit: pull.mergeCommit, checks: unchecked, notes }];

  const isMerge = await isAncestor(git, review.head, `${merged.commit}^2`);
  const own = isMerge
    ? []
    : (await logCommits(git, `${review.checkedOn}..${merged.commit}`, [], 1000)).filter(({ task }) => task === id);
  const commits = new Set([...own.map(({ commit }) => commit).reverse(), merged.commit]);
  return [...commits].map((commit) => ({
    commit,
    checks: commit === merged.commit && merged.tree === review.checkedTree ? review.checks : unchecked,
    notes,
  }));
}

/** Also true for a task that was resumed but did not push again, once nothing is running for it. */
function awaitsPullRequest({ review, phase, supervisor, turn }: Task): boolean {
  return phase === "in-review" || (review !== undefined && phase !== "released" && !supervisor && !turn);
}

async function hasNoUnpushedWork(ctx: Context<"repo" | "settings">, task: Task): Promise<boolean> {
  if (task.phase === "in-review") return true;
  const work = await (await import("./inspect.js")).workOf(ctx, task);
  if (!work || task.reconciliation) return !work;
  // If nothing was saved since the push, `work` is the pushed proposal, which has become the base.
  const wasPushed = task.proposal?.commit === task.base && work.tree === task.proposal?.tree;
  return work.changes.length === 0 || work.tree === task.review?.source || wasPushed;
}

/** Lands or releases a task whose pull request is no longer open. The task keeps any work done since the last push. */
export async function finishPullRequest(
  ctx: Context<"repo" | "settings">,
  host: Host,
  task: Task,
  pull: Pull,
): Promise<void> {
  const { id, review } = task;
  if (!review || pull.state === "open") return;
  const landings = pull.state === "merged" ? await landingsOf(ctx.repo, host, task, review, pull) : undefined;
  const isDone = landings && (await hasNoUnpushedWork(ctx, task));
  await ctx.repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (now.review?.head !== review.head || now.phase !== task.phase || now.turn) return;
    if (!landings) return release(tx, now, `its pull request #${pull.number} was closed`);
    if (isDone && now.phase !== "in-review") await returnToPullRequest(tx, now, "its pull request was merged");
    await tx.append(id, "review.merged", { landings });
    if (!isDone) return;
    await tx.dropLease(id);
    await fileHandOverCards(tx, await tx.task(id));
    if (now.undoes) await tx.append(now.undoes, "task.undone", { by: id });
  });
}

/** Asks the forge about the pull requests of these tasks. `open` lists the pull requests known to be open. */
export async function syncTaskPullRequests(
  ctx: Context<"repo" | "settings">,
  tasks: Task[],
  { open, timeoutMs }: { open?: Set<number>; timeoutMs?: number },
): Promise<void> {
  const waiting = tasks.filter(awaitsPullRequest);
  if (waiting.length === 0) return;
  const host = await (await import("../../forge/open.js")).openHost(ctx, timeoutMs);
  const known = open ?? new Set(waiting.length > 2 ? (await host.forge.openPulls()).map(({ number }) => number) : []);
  for (const task of waiting) {
    const { number } = task.review as OpenPull;
    if (!known.has(number)) await finishPullRequest(ctx, host, task, await host.forge.pull(number));
  }
}

const pollTimeoutMs = 5000;
const askedAt = new Map<string, number>();

/**
 * There is no daemon, so any command that shows a task with a pull request, or waits for one, asks the forge. A forge
 * error must not fail the command, and a long-running process must not ask every time. Returns whether it asked.
 */
export async function pollPullRequests(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  tasks: Task[],
  askEveryMs = 15_000,
): Promise<boolean> {
  const due = tasks.filter((task) => awaitsPullRequest(task) && Date.now() - (askedAt.get(task.id) ?? 0) >= askEveryMs);
  // Ambit's own agents have no forge token.
  if (due.length === 0 || ctx.caller.actor.task) return false;
  for (const { id } of due) askedAt.set(id, Date.now());
  await syncTaskPullRequests(ctx, due, { timeoutMs: pollTimeoutMs }).catch((error) =>
    hasCode(error)
      ? ctx.output.note(`The pull requests of some tasks may have been merged or closed since. ${error.message}`)
      : Promise.reject(error),
  );
  return true;
}
