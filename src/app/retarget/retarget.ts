// One transaction moves the claim and names the carried work. Whatever follows it can be redone from the journal.

import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { setRefs } from "../../git/objects.js";
import { claimCarried } from "../../landing/carried.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import type { Collision } from "../../model/grants.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { RetargetRequest } from "../../model/requests.js";
import { parentIds } from "../../model/stack/facts.js";
import { activeWorkspace, type Task, taskRef } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import type { PathRules } from "../../scope/region.js";
import { closeConflict, unhold } from "../../store/cards.js";
import { findCollisions, renewClaim } from "../../store/claims.js";
import type { Reader } from "../../store/reader.js";
import { childrenOf } from "../../store/stacks.js";
import type { Transaction } from "../../store/transaction.js";
import { recordRefusal, refusal } from "../claims/refusal.js";
import { freeze } from "../proposals/freeze.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { report } from "../proposals/report.js";
import { checkUndriven } from "../proposals/review/check.js";
import { findTask, requireOpen, requirePerson } from "../tasks/find.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { option, taskOption } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { summaryOf } from "../tasks/summary.js";
import { isDueInBackground, isSupervised, withLeaseRenewal } from "../tasks/supervision/supervise.js";
import { requireBranch, targetName } from "../tasks/target.js";
import { requireForge, tipFor } from "../tasks/tip.js";
import { type Carried, carry } from "./carry.js";

type Destination = Pick<Task, "target" | "land">;

function requireMovable(task: Task, target: string): void {
  const { id, phase, turn, review, undoes, landings } = task;
  requireOpen(task);
  const release = `Or end the task, which saves its work: ambit release ${id}`;
  if (review)
    throw new UserError("unsupported", `${id} has an open pull request into ${task.target}: ${review.url}`, [
      "Change the base of the pull request on the forge.",
      release,
    ]);
  if (task.parents?.length)
    throw new UserError(
      "unsupported",
      `${id} is built on ${listSome(parentIds(task))}, so it cannot move before that has landed.`,
      [`See its stack: ambit show ${id}`, release],
    );
  if (undoes || landings.length > 0) {
    const fact = undoes ? `undoes ${undoes} on ${task.target}` : `has landed a part of its work on ${task.target}`;
    throw new UserError("unsupported", `${id} ${fact}, so it cannot move.`, [
      `Land it there: ambit land ${id}`,
      release,
    ]);
  }
  if (!turn && phase !== "landing" && (phase === "waiting" || !isSupervised(task))) return;
  const doing = turn
    ? `The agent of ${id} is still running`
    : `${id} is ${phase === "landing" ? "in the queue" : "running"}`;
  throw new UserError(turn ? "agent-running" : "task-busy", `${doing}, so its target was not changed.`, [
    `Stop it first, which keeps its work: ambit stop ${id}`,
    `Then: ambit retarget ${id} ${target}`,
  ]);
}

async function requireNoChildren(reader: Reader, task: Task): Promise<void> {
  const children = (await childrenOf(reader, task)).map(({ id }) => id);
  if (children.length > 0)
    throw new UserError(
      "unsupported",
      `${task.id} cannot move, because other tasks are built on it: ${listSome(children)}.`,
      [`Release them first, which saves their work: ambit release ${children.join(" ")}`],
    );
}

/** A branch that asks for a review or a pull request gets one. A task never loses the one that it has. */
async function landOn(ctx: Context, task: Task): Promise<Task["land"]> {
  const [before, now] = [(await onTargetIfValid(ctx, task.target)).settings.config.land, ctx.settings.config.land];
  return now === before || now === "auto" || task.land === "pr" ? task.land : now;
}

/** What the carried work was made from. */
function stateOf(task: Task): string {
  return JSON.stringify([task.target, task.turns, task.base, task.workspace, task.proposal?.commit, task.scope]);
}

/** Returns the claims that refuse the move. A waiting task is never refused: it joins the end of the other queue. */
async function moveClaim(
  tx: Transaction,
  task: Task,
  { target, land }: Destination,
  carried: Carried | undefined,
  rules: PathRules,
): Promise<Collision[]> {
  const { id, scope, intent, question } = task;
  const wanted = { id, scope, standing: { kind: "in-line" } } as const;
  const found = task.phase === "waiting" ? [] : await findCollisions(tx, target, wanted, rules);
  if (found.length > 0) {
    await recordRefusal(tx, { from: `${id} (${task.holder})`, intent, target, scope }, found);
    return found;
  }
  // Only an agent's question is still open afterwards. Other cards are filed again if they apply to the new target.
  if (question === undefined) await unhold(tx, task, `its task moved to ${target}`);
  await closeConflict(tx, id, `its task moved to ${target}`);
  const proposal = question === undefined ? carried?.conflicting : undefined;
  const work = carried && { commit: carried.commit, base: carried.base, formerBase: carried.formerBase };
  await tx.append(id, "task.retargeted", { target, land, work, proposal });
  await renewClaim(tx, id, rules);
  await claimCarried(tx, await tx.task(id), carried?.renamedTo ?? [], rules);
  return [];
}

/** Does at once what the next command would do: a workspace, and a proposal if the task had one. */
async function prepare(ctx: Context, before: Task, moved: Task): Promise<Task> {
  const { id } = moved;
  if (moved.phase === "reconciling") return ensureReconciliation(ctx, id);
  await ensureWorkspace(ctx, moved);
  if (before.proposal && before.phase !== "working" && moved.question === undefined) {
    const { kind } = await freeze(ctx, id);
    if (kind === "empty") ctx.output.note(`${moved.target} already has all that ${id} changed.`);
  }
  return checkUndriven(ctx, await ctx.repo.store.task(id));
}

async function reportMove(ctx: Context, before: Task, task: Task): Promise<TaskOutcome> {
  const { id, phase, agent } = task;
  const way = { auto: "", review: ", after a review", pr: ", through a pull request" }[task.land];
  const headline = `${id} now lands on ${task.target}${way}.`;
  const goesOn = isDueInBackground(task) || isSupervised(task);
  if (!goesOn && (phase === "held" || task.reconciliation || (awaitsReview(task) && !task.stopped))) {
    const outcome = await report(ctx, task);
    return { ...outcome, message: `${headline}\n${outcome.message}` };
  }
  const options = [
    ...(phase === "waiting" ? [option("resume", ["resume", id, "--wait"], "Start it when its paths are free")] : []),
    ...(phase === "working" && agent ? [taskOption("resume", id, "Run its agent")] : []),
    ...(task.workspace ? [taskOption("diff", id, "See what it changed"), taskOption("land", id, "Land it")] : []),
  ];
  const isNew = task.workspace && task.workspace !== activeWorkspace(before);
  return {
    outcome: "ok",
    task: await summaryOf(ctx.repo.store, id),
    message: goesOn
      ? `${headline} It goes on by itself.`
      : headline + (isNew ? ` Its work is in ${task.workspace}` : ""),
    options: goesOn ? [] : options,
  };
}

/** Has a task land on another branch. `ctx` has the settings of that branch. */
export async function retarget(ctx: Context, request: RetargetRequest): Promise<TaskOutcome> {
  const { repo, settings, output } = ctx;
  requirePerson(ctx.caller, "change the target of a task");
  const task = await findTask(ctx, request.task);
  const { id, scope } = task;
  const target = await targetName(ctx, request.target);
  await requireBranch(repo, target);
  requireOpen(task);
  if (task.target === target)
    return {
      outcome: "unchanged",
      task: await summaryOf(repo.store, id),
      message: `${id} already lands on ${target}.`,
    };
  requireMovable(task, target);
  requireHere(task, repo.team, `retarget ${id} ${target}`);
  const destination = { target, land: await landOn(ctx, task) };
  await requireForge(ctx, destination);
  await pollPullRequests(ctx, await repo.store.claimsNear(target, scope), 0);

  const tip = await tipFor(ctx, destination);
  const carried = await carry(ctx, task, target, tip);
  ctx.signal.throwIfAborted();
  const result = await repo.transact(async (tx) => {
    const now = await tx.task(id);
    requireMovable(now, target);
    await requireNoChildren(tx, now);
    if (stateOf(now) !== stateOf(task)) return undefined;
    const found = await moveClaim(tx, now, destination, carried, settings.rules);
    if (found.length === 0 && (await tx.task(id)).phase === "proposed")
      await tx.append(id, "task.returned", { kind: "conflict", accepted: tip.commit, isFromCarry: true });
    return { found, moved: await tx.task(id) };
  });
  if (!result) return retarget(ctx, { task: id, target });
  const { found, moved } = result;
  if (found.length > 0) {
    const options = [option("retarget", ["retarget", id, target], "Try again when the paths are free")];
    const headline = `Not granted on ${target}, so ${id} still lands on ${task.target}.`;
    return { ...(await refusal(ctx, headline, scope, found, options)), task: await summaryOf(repo.store, id) };
  }

  if (!carried) return reportMove(ctx, task, moved);
  await setRefs(repo.git, { [taskRef(id, "base")]: carried.base });
  const left = activeWorkspace(task);
  if (left && !task.agent) output.note(`${left} is no longer its workspace, so later edits there do not land.`);
  if (carried.base !== tip.commit && !moved.proposal)
    output.note(`Its work conflicts with ${target}, so it keeps its old base until it is landed.`);
  if (isDueInBackground(moved)) return reportMove(ctx, task, moved);
  return reportMove(ctx, task, await withLeaseRenewal(ctx, [moved], () => prepare(ctx, task, moved)));
}
