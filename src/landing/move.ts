import { hasCode } from "../base/errors.js";
import { Staging } from "../checks/forge/staging.js";
import type { Context } from "../context/context.js";
import { isAncestor } from "../git/objects.js";
import type { CheckResult } from "../model/outcome.js";
import type { Move, Queue } from "../model/queue.js";
import { waitsToBeHeard } from "../model/task-parts/conversation.js";
import { fileHandOverCards } from "../store/cards.js";
import { renewClaim } from "../store/claims.js";
import type { Transaction } from "../store/transaction.js";
import { type Drainer, isStillQueued } from "./drainer.js";
import type { Batch, Step } from "./integrate.js";
import { deleteLandedProposals } from "./proposals.js";
import { clearHalfMove, clearRecordedMoves } from "./targets/half-move.js";
import { LocalTarget } from "./targets/local-target.js";
import { RemoteTarget } from "./targets/remote-target.js";
import type { Advance, Journal, Target } from "./targets/target.js";

type Plan = Pick<Move, "from" | "to" | "landings" | "checks">;

/** Puts tasks that were waiting for a failing target back in the queue, once the target has moved. */
export async function requeueAfterTargetMoved(tx: Transaction, target: string, tip: string): Promise<void> {
  for (const task of await tx.tasksIn(target, "proposed")) {
    const { id, verdict, land } = task;
    if (waitsToBeHeard(task)) continue;
    if (land !== "pr" && verdict?.kind === "target-red" && verdict.tip !== tip) await tx.append(id, "task.queued", {});
  }
}

async function recordLanded(
  tx: Transaction,
  target: string,
  { landings, checks, to }: Plan,
  notes: string[],
): Promise<void> {
  for (const { task: id, commit } of landings) {
    await tx.append(id, "task.landed", { commit, checks, notes });
    await tx.dropLease(id);
    const task = await tx.task(id);
    await fileHandOverCards(tx, task);
    if (task.undoes) await tx.append(task.undoes, "task.undone", { by: id });
  }
  await requeueAfterTargetMoved(tx, target, to);
}

function closeMove(drainer: Drainer, plan: Plan, result: Advance): Promise<void> {
  return drainer.transact(async (tx) => {
    if (!(await tx.queue(drainer.target)).move) return;
    await tx.append(drainer.subject, "move.settled", { moved: result.kind === "moved" });
    if (result.kind === "moved") await recordLanded(tx, drainer.target, plan, result.notes);
  });
}

/** Records a move in one transaction, which also verifies the grants and the drainer's lease, and pins the claims. */
function journalFor(drainer: Drainer, plan: Plan, mayBegin: (tx: Transaction) => Promise<boolean>): Journal {
  return (part) =>
    drainer.transact(async (tx) => {
      const isOpen = (await tx.queue(drainer.target)).move !== undefined;
      if (!isOpen && !(await mayBegin(tx))) return false;
      await tx.append(drainer.subject, "move.started", { ...plan, ...part });
      return true;
    });
}

/** Moves the target to the last of these steps, which must have passed the checks. */
export async function moveTarget(
  { ctx, drainer, tip, checks: planned }: Batch,
  target: Target,
  steps: Step[],
  checks: CheckResult[],
  notes: string[],
): Promise<Advance> {
  const landings = steps.map(({ task, own, commit }) => ({
    task: task.id,
    commit: own.length > 0 ? commit : undefined,
  }));
  const plan = { from: tip.commit, to: (steps.at(-1) as Step).commit, landings, checks };
  const other = checks.find(({ commit }) => commit !== undefined && commit !== plan.to);
  if (other) throw new Error(`The statuses of ${other.name} are on ${other.commit}, and not on ${plan.to}.`);
  const journal = journalFor(drainer, plan, async (tx) => {
    for (const { task } of steps) {
      if (!(await isStillQueued(tx, task)) || (await renewClaim(tx, task.id, ctx.settings.rules)).length > 0)
        return false;
    }
    return true;
  });
  const nothingToMove = async (): Promise<Advance> =>
    (await journal({ processes: [] })) ? { kind: "moved", notes: [] } : { kind: "stale" };
  const changes = steps.length === 1 ? steps[0]?.own : undefined;
  const result = await (plan.from === plan.to ? nothingToMove() : target.advance(plan.from, plan.to, journal, changes));
  await closeMove(drainer, plan, result.kind === "moved" ? { ...result, notes: [...notes, ...result.notes] } : result);
  if (result.kind !== "moved") return result;
  await deleteLandedProposals(ctx, landings);
  const staged = planned.find(({ stagedFor }) => stagedFor)?.stagedFor;
  // The work has landed, so a branch that stays is left to the next landing, or to `gc`.
  if (staged) await new Staging(ctx, staged).sweep().catch((error) => hasCode(error) || Promise.reject(error));
  return result;
}

/** Moves a branch to a commit that does not belong to a task. */
export async function moveBranch(
  drainer: Drainer,
  target: Target,
  from: string,
  to: string,
  checks: CheckResult[],
): Promise<Advance> {
  const plan = { from, to, landings: [], checks };
  const result = await target.advance(
    from,
    to,
    journalFor(drainer, plan, async () => true),
  );
  await closeMove(drainer, plan, result);
  return result;
}

/** Updates the local branch to what another machine landed. Returns notes for the user if that is not possible. */
export async function followRemote(drainer: Drainer, target: RemoteTarget, tip: string): Promise<string[]> {
  const plan = { from: tip, to: tip, landings: [], checks: [] };
  const notes = await target.follow(
    tip,
    journalFor(drainer, plan, async () => true),
  );
  await closeMove(drainer, plan, { kind: "moved", notes: [] });
  return notes;
}

async function clearMove(ctx: Context<"repo" | "output">, branch: string, move: Queue["move"]): Promise<void> {
  await clearRecordedMoves(ctx, branch);
  if (move && !ctx.repo.team) await clearHalfMove(ctx, branch, move);
}

/** Recovers an interrupted move: records it as landed, finishes it, or leaves its tasks in the queue. */
export async function recoverOpenMove(ctx: Context<"repo" | "settings" | "output">, drainer: Drainer): Promise<void> {
  const { team, git } = ctx.repo;
  const { move } = await drainer.transact((tx) => tx.queue(drainer.target));
  await clearMove(ctx, drainer.target, move);
  if (!move) return;
  const plan = { from: move.from, to: move.to, landings: move.landings, checks: move.checks };
  // This clone does not have another clone's commit, unless that commit has landed.
  const isOwn = move.clone === team?.clone;
  // Each clone has its own name for the remote.
  const remote = move.remote && (team?.remote ?? move.remote);
  if (!remote && !isOwn)
    return closeMove(drainer, plan, move.from === move.to ? { kind: "moved", notes: [] } : { kind: "stale" });
  const target = remote ? new RemoteTarget(ctx, drainer.target, remote) : new LocalTarget(ctx, drainer.target);
  const { commit } = await (target instanceof RemoteTarget ? target.finalTip() : target.tip());
  const journal = journalFor(drainer, plan, async () => false);
  let result: Advance = { kind: "stale" };
  if (await isAncestor(git, move.to, commit)) result = await target.finish(move.to, journal);
  else if (commit === move.from && isOwn) {
    result = await target.advance(move.from, move.to, journal).catch(async (error): Promise<Advance> => {
      if (remote) throw error;
      // A move that fails again is given up, or it would block the queue for good. Its tasks stay queued.
      await clearMove(ctx, drainer.target, (await drainer.transact((tx) => tx.queue(drainer.target))).move);
      if ((await target.tip()).commit !== move.from) throw error;
      return { kind: "stale" };
    });
  }
  await closeMove(drainer, plan, result);
  if (result.kind === "moved") await deleteLandedProposals(ctx, move.landings);
}
