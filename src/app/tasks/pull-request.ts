// Updates a task after its pull request is merged or closed.

import { hasCode } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Pull } from "../../forge/forge.js";
import type { Host } from "../../forge/open.js";
import { logCommits } from "../../git/history.js";
import { isAncestor, resolveCommit } from "../../git/objects.js";
import type { CheckResult } from "../../model/outcome.js";
import { withAncestors } from "../../model/stack/family.js";
import { pushedBy } from "../../model/stack/pulls.js";
import { hasEnded, type Landing, type Task } from "../../model/task.js";
import type { OpenPull } from "../../model/task-state.js";
import { closeConflict, fileHandOverCards, unhold } from "../../store/cards.js";
import { release } from "../../store/claims.js";
import { childrenOf } from "../../store/stacks.js";
import type { Transaction } from "../../store/transaction.js";
import { foundChildBehind } from "./stack/left.js";

/** Returns a task to the `in-review` phase when it has nothing to add to its pull request. */
export async function returnToPullRequest(tx: Transaction, task: Task, why: string): Promise<void> {
  await unhold(tx, task, why);
  await closeConflict(tx, task.id, why);
  await tx.append(task.id, "review.kept", {});
}

function notChecked(checks: CheckResult[]): CheckResult[] {
  const output = "the forge merged another tree than the one that Ambit checked";
  return checks.map(({ name, command }) => ({ name, command, status: "not-run", output }));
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
  const unchecked = notChecked(review.checks);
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
export function awaitsPullRequest(task: Task): boolean {
  const { phase, supervisor, turn, isBranchVoid } = task;
  if (pushedBy(task)?.number === undefined || hasEnded(task)) return false;
  return phase === "in-review" || isBranchVoid === true || (!supervisor && !turn);
}

async function hasNoUnpushedWork(ctx: Context<"repo" | "settings">, task: Task): Promise<boolean> {
  if (task.phase === "in-review") return true;
  if (!task.review) return false;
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
  const fate = task.parents ? await (await import("./stack/pulls.js")).settleChildPull(ctx, host, task, pull) : "ended";
  if (!pushedBy(task) || pull.state === "open" || fate === "kept") return;
  let landings: Landing[] | undefined;
  if (fate === "landed-with-parent") {
    // The commit is the parent's. If it counted as this task's too, `undo` would revert the parent's work.
    const notes = [`It was merged into ${pull.base} as ${pull.url}, and reached ${task.target} with that branch.`];
    landings = [{ checks: notChecked(review?.checks ?? []), notes }];
  } else if (pull.state === "merged") {
    const asPushed = [{ commit: pull.mergeCommit, checks: [], notes: [`Merged as ${pull.url}.`] }];
    landings = review ? await landingsOf(ctx.repo, host, task, review, pull) : asPushed;
  }
  const isDone = landings && (await hasNoUnpushedWork(ctx, task));
  await ctx.repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (pushedBy(now)?.head !== pushedBy(task)?.head || now.phase !== task.phase || now.turn) return;
    if (!landings) return release(tx, now, `its pull request #${pull.number} was closed`);
    if (isDone && now.phase !== "in-review") await returnToPullRequest(tx, now, "its pull request was merged");
    await tx.append(id, "review.merged", { landings });
    if (!isDone) {
      // Its children were built on what has landed, and not on the work that it still has.
      for (const child of await childrenOf(tx, now))
        await tx.append(child.id, "parent.landed", { task: id, isChanged: true });
      return;
    }
    await tx.dropLease(id);
    await fileHandOverCards(tx, await tx.task(id));
    if (now.undoes) await tx.append(now.undoes, "task.undone", { by: id });
  });
}

async function syncOne(ctx: Context<"repo" | "settings">, host: Host, task: Task): Promise<void> {
  const number = pushedBy(task)?.number;
  if (number !== undefined && !hasEnded(task)) await finishPullRequest(ctx, host, task, await host.forge.pull(number));
}

/** Asks about a task's pull request, and first about those that it was built on. The caller is running the task. */
export async function syncStack(ctx: Context<"repo" | "settings">, host: Host, id: string): Promise<void> {
  const { store } = ctx.repo;
  for (const member of withAncestors([await store.task(id)], await store.openTasks())) {
    const task = await store.task(member.id);
    if (task.id === id || awaitsPullRequest(task)) await syncOne(ctx, host, task);
  }
}

/** What a pull request's end means depends on its parents, and matters to its children. Parents come first. */
async function withTheirStacks({ store }: Repo, tasks: Task[]): Promise<Task[]> {
  if (!tasks.some(({ parents, children }) => parents ?? children)) return tasks;
  const open = await store.openTasks();
  const asked = new Set(withAncestors(tasks, open).map(({ id }) => id));
  const related = open.filter((task) => withAncestors([task], open).some(({ id }) => asked.has(id)));
  return withAncestors(related, open);
}

/** Asks the forge about the pull requests of these tasks. `open` lists the pull requests known to be open. */
export async function syncTaskPullRequests(
  ctx: Context<"repo" | "settings">,
  tasks: Task[],
  { open, timeoutMs }: { open?: Set<number>; timeoutMs?: number },
): Promise<void> {
  const { repo } = ctx;
  const members = await withTheirStacks(repo, tasks);
  const waiting = members.filter(awaitsPullRequest);
  if (waiting.length === 0) return;
  const host = await (await import("../../forge/open.js")).openHost(ctx, timeoutMs);
  const known = open ?? new Set(waiting.length > 2 ? (await host.forge.openPulls()).map(({ number }) => number) : []);
  for (const member of members) {
    const task = member.parents ? await repo.store.task(member.id) : member;
    const isKnown = known.has(pushedBy(task)?.number as number) && !task.isBranchVoid;
    if (awaitsPullRequest(task) && !isKnown) await syncOne(ctx, host, task);
    if (!task.parents || !(await repo.store.task(task.id)).isBehind) continue;
    foundChildBehind.add(repo);
    // Its last try to follow has failed, perhaps only because the forge was down.
    if (task.review && task.halt?.outcome) await repo.transact((tx) => tx.append(task.id, "parent.changed", {}));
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
