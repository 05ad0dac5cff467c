// Puts a task's own change on the base that it would get now. One event moves the base, and the files follow it.

import { type Layout, layOut } from "../../conflicts/worktree/layout.js";
import { mergeProposal } from "../../conflicts/worktree/merge.js";
import type { Context } from "../../context/context.js";
import { privateCommit, setRefs } from "../../git/objects.js";
import { publish } from "../../landing/proposals.js";
import type { StackEvents } from "../../model/stack/events.js";
import { awaitsParent, canBeCarried, parentIds } from "../../model/stack/facts.js";
import { type Task, taskRef } from "../../model/task.js";
import type { Proposal } from "../../model/task-state.js";
import { namesOf } from "../../model/version.js";
import type { Transaction } from "../../store/transaction.js";
import { freeze } from "../proposals/freeze.js";
import { enqueue } from "../proposals/land.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { type Base, currentBase } from "../tasks/stack/base.js";
import { isSameChange, type Work, workInWorkspace } from "./own-change.js";

const maxFormerVersions = 60;

export type CarryResult =
  /** `from` is the base that the work had. With `layout`, the workspace has conflicts to resolve. */
  | { kind: "carried"; base: Base; from: string; layout?: Layout }
  | { kind: "up-to-date"; base: Base }
  /** The task's proposal conflicts with the base, and the task is `reconciling`. */
  | { kind: "reconciling"; base: Base }
  /** Nothing was moved, because work that is not proposed conflicts with the base in these paths. */
  | { kind: "conflict"; base: Base; paths: string[] }
  /** Nothing was moved, because the work of its parents does not merge with the target. */
  | { kind: "no-base" }
  /** Nothing was moved, because the workspace has edits that are not proposed. */
  | { kind: "edited" }
  /** Nothing was done, because the task changed meanwhile. */
  | { kind: "changed" };

export interface CarryOptions {
  /** Whether edits that are not proposed are carried too. */
  withEdits: boolean;
  /** Whether a proposal that conflicts goes to its agent. If not, it stays where it is. */
  reconciles: boolean;
  /** Whether edits that conflict are carried all the same, with the conflicts left in the workspace. */
  marksConflicts?: boolean;
  /** A base with other parents. `accept` runs in the transaction that records the carry, and may refuse it. */
  onto?: { base: Base; accept(tx: Transaction): Promise<boolean> };
}

/** A carry that a caller has asked for takes all of the work along, and never stops at a conflict. */
export const onRequest = { withEdits: true, reconciles: true, marksConflicts: true };

/** What a carry was worked out from. */
function stateOf(task: Task): string {
  const { phase, target, turns, turn, base, workspace, proposal, carries, releasedParents } = task;
  const stack = [parentIds(task), releasedParents?.length, carries];
  return JSON.stringify([phase, target, turns, turn, base, workspace, proposal?.commit, stack]);
}

/** Returns false, and records nothing, if the task has changed since it was read. */
function record(
  ctx: Context<"repo">,
  task: Task,
  carried: StackEvents["task.carried"],
  { before, after }: { before?(tx: Transaction): Promise<boolean>; after?(tx: Transaction): Promise<void> } = {},
): Promise<boolean> {
  return ctx.repo.transact(async (tx) => {
    if (stateOf(await tx.task(task.id)) !== stateOf(task)) return false;
    if (before && !(await before(tx))) return false;
    await tx.append(task.id, "task.carried", carried);
    await after?.(tx);
    return true;
  });
}

/** Ends a task's lag behind its parents without moving its work. The queue merges that work in any case. */
export async function stayBehind(ctx: Context<"repo">, task: Task): Promise<boolean> {
  if (!task.isBehind) return true;
  const parents = await Promise.all(
    (task.parents ?? []).map(async (it) => ({
      ...it,
      commit: (await ctx.repo.store.task(it.task)).lent?.commit ?? it.commit,
    })),
  );
  return record(ctx, task, { parents });
}

async function carriedProposal(ctx: Context, task: Task, own: Work, work: Work & { commit: string }) {
  const { id, proposal, phase } = task;
  if (phase !== "proposed" || own !== proposal || !(await isSameChange(ctx.repo.git, own, work))) return undefined;
  await publish(ctx, id, work.commit);
  const formerVersions = namesOf(proposal).slice(-maxFormerVersions);
  return { ...work, source: work.tree, undeclared: [], mark: proposal.mark, formerVersions } satisfies Proposal;
}

/** A change that is no longer the same needs a new scope check, and a new review if it had one. */
async function proposeAgain(ctx: Context, before: Task): Promise<void> {
  const { id } = before;
  await freeze(ctx, id, () => false);
  if (!awaitsParent(before) || before.land === "review") return;
  await ctx.repo.transact(async (tx) => {
    if ((await tx.task(id)).phase === "proposed") await enqueue(tx, id, ctx.settings.rules);
  });
}

/** Records a carry. Returns false, and records nothing, if that is no longer possible. */
type Recorder = (carried: StackEvents["task.carried"], more?: (tx: Transaction) => Promise<void>) => Promise<boolean>;

/** Conflicts with markers are found by their text. The others must be unmerged in the index, or they would land undecided. */
function leftOpen({ conflicts, stages }: Layout): Pick<StackEvents["task.carried"], "conflicts" | "unmerged"> {
  const marked = conflicts.filter(({ markers }) => markers).map(({ path }) => path);
  const unmerged = stages.filter(({ path }) => !marked.includes(path));
  return { conflicts, unmerged: unmerged.length > 0 ? unmerged : undefined };
}

async function move(
  ctx: Context,
  task: Task,
  { own, base, tree, layout }: { own: Work; base: Base; tree: string; layout?: Layout },
  save: Recorder,
): Promise<CarryResult> {
  const { git, store } = ctx.repo;
  const { id } = task;
  const commit = await privateCommit(git, tree, [base.commit], `Proposal of ${id}`);
  await setRefs(git, { [`${taskRef(id, "work")}-carried/${commit}`]: commit });
  const proposal = await carriedProposal(ctx, task, own, { commit, tree, base: base.commit });
  const work = { commit, base: base.commit, formerBase: own.base };
  const hasEdits = own !== task.proposal || undefined;
  if (!(await save({ parents: base.parents, work, proposal, hasEdits, ...(layout && leftOpen(layout)) })))
    return { kind: "changed" };
  if (proposal) await setRefs(git, { [taskRef(id, "proposal")]: commit });
  await ensureWorkspace(ctx, await store.task(id));
  const isProposedAgain = !proposal && !hasEdits && task.phase === "proposed" && !task.agent;
  if (isProposedAgain) await proposeAgain(ctx, task);
  return { kind: "carried", base, from: own.base, layout };
}

async function layOutConflict(ctx: Context, { id }: Task, own: Work, base: Base): Promise<Layout> {
  const current = await privateCommit(ctx.repo.git, own.tree, [own.base], `Work of ${id}`);
  // The `current` ref is used again by the next merge.
  await setRefs(ctx.repo.git, { [`${taskRef(id, "work")}-carried/${current}`]: current });
  return layOut(ctx, id, { base: own.base, current, incoming: base.commit }, true);
}

/** The task must be `working`, `proposed` or `in-review`, on this machine. */
export async function carry(ctx: Context, id: string, options: CarryOptions): Promise<CarryResult> {
  const { withEdits, reconciles, marksConflicts, onto } = options;
  const { git, store } = ctx.repo;
  const slot = await ensureWorkspace(ctx, await store.task(id));
  const task = await store.task(id);
  const save: Recorder = (carried, more) => record(ctx, task, carried, { before: onto?.accept, after: more });
  const stay = async (result: CarryResult): Promise<CarryResult> =>
    (await stayBehind(ctx, task)) ? result : { kind: "changed" };
  if (!canBeCarried(task) && task.phase !== "in-review") return { kind: "changed" };
  const base = onto?.base ?? (await currentBase(ctx, task)).base;
  if (!base) return stay({ kind: "no-base" });
  const { parents } = base;
  const upToDate = async (): Promise<CarryResult> =>
    !(task.isBehind || onto) || (await save({ parents })) ? { kind: "up-to-date", base } : { kind: "changed" };
  // The commits that hold the parents' work are made anew each time, so only their files can be compared.
  const hasSameFiles = parents.length > 0 && (await git.line(["rev-parse", `${task.base}^{tree}`])) === base.tree;
  if (task.base === base.commit || hasSameFiles) return upToDate();

  const own = await workInWorkspace(ctx, task, slot, `sync ${id}`);
  // Somebody has merged the target into the workspace.
  if (own.base === base.commit && task.phase === "working") return upToDate();
  const isProposed = own === task.proposal && task.phase === "proposed" && !task.turn;
  if (!isProposed && !withEdits) return stay({ kind: "edited" });
  const merge = await mergeProposal(ctx, { base: own.base, tree: own.tree }, base);
  if (merge.clean) return move(ctx, task, { own, base, tree: merge.tree }, save);
  if (!isProposed && marksConflicts) {
    const layout = await layOutConflict(ctx, task, own, base);
    return move(ctx, task, { own, base, tree: layout.provisional, layout }, save);
  }
  if (!isProposed || !reconciles)
    return stay({ kind: "conflict", base, paths: [...new Set(merge.stages.map(({ path }) => path))] });

  await setRefs(git, { [`${taskRef(id, "work")}-carried/${base.commit}`]: base.commit });
  await publish(ctx, id, base.commit);
  const isReturned = await save({ parents }, (tx) =>
    tx.append(id, "task.returned", { kind: "conflict", accepted: base.commit, isFromCarry: true }),
  );
  if (!isReturned) return { kind: "changed" };
  await ensureReconciliation(ctx, id);
  return { kind: "reconciling", base };
}
