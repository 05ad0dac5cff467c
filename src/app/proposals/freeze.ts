import { isDeepStrictEqual } from "node:util";
import type { ErrorCode } from "../../base/error-codes.js";
import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import { commitProposal } from "../../conflicts/worktree/commit.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { type Change, changesBetween, editTree } from "../../git/objects.js";
import { fetchProposal, publish } from "../../landing/proposals.js";
import { describeConcern } from "../../model/concerns.js";
import { describeScope } from "../../model/describe/task.js";
import { describeLocation, isElsewhere, requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import { hasEnded, isMidRun, type Task, taskRef } from "../../model/task.js";
import type { PathVersion, Proposal } from "../../model/task-state.js";
import { workVersion } from "../../model/version.js";
import { labelsOf, labelsOverlap } from "../../model/violation.js";
import { closeConflict, fileCard, holdForPerson, unhold } from "../../store/cards.js";
import { renewClaim } from "../../store/claims.js";
import { compareOutside } from "../../workspace/outside.js";
import { saveWork } from "../../workspace/save.js";
import { releaseBranches, settleStash } from "../../workspace/shared-refs/put-back.js";
import { maxUntrackedMb, type Snapshot } from "../../workspace/snapshot.js";
import { takeCommittedMessage } from "../commits/committed-message.js";
import { requireGranted } from "../tasks/find.js";
import { ensureWorkspace, type Inspection, inspect, workspaceOf } from "../tasks/inspect.js";
import { returnToPullRequest } from "../tasks/pull-request.js";
import { findStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { knownTipFor } from "../tasks/tip.js";
import { concernsAtFreeze, denials } from "./concerns.js";
import { selectEditedWorkspace, unresolved } from "./reconcile.js";
import { conflicted } from "./report.js";
import { describeSource, markedFiles, nameOrigins } from "./whose-work.js";

/** Refuses a workspace whose work is half-applied or incomplete. The work has already been saved. */
export async function requireCompleteWork(
  { repo, output }: Context<"repo" | "output">,
  task: Task,
  slot: Slot,
  inspection: Inspection,
  command = `land ${task.id}`,
): Promise<void> {
  const { snapshot, changes, takenIn } = inspection;
  const refuse = (code: ErrorCode, fact: string, remedy: string) =>
    new UserError(
      code,
      `The workspace of ${task.id} ${fact}, so it cannot land. Its work is saved under ${taskRef(task.id, "work")}.`,
      [`In ${slot.path}, ${remedy}. Then: ambit ${command}`],
    );
  const { unfinished, unmerged, submodules, oversized, undecoded } = snapshot;
  if (unfinished)
    throw refuse("unfinished-git", `is in the middle of a ${unfinished}`, `finish or abort the ${unfinished}`);
  if (submodules.length > 0) {
    const fact = `has work inside the submodule ${listSome(submodules)}, which belongs to another repository`;
    throw new UserError("submodule-work", `The workspace of ${task.id} ${fact}. It is kept as it is.`, [
      `In ${slot.path}, commit and push that work, or undo it. Then: ambit land ${task.id}`,
    ]);
  }
  if (!task.reconciliation) {
    if (unmerged.length > 0)
      throw refuse(
        "unfinished-git",
        `has unresolved conflicts in ${listSome(unmerged)}`,
        "resolve them and `git add` the files",
      );
    const marked = await markedFiles(repo, task, slot, inspection);
    if (marked.length > 0) {
      const remedy =
        "remove them, or if they are meant, give those files a larger conflict-marker-size in .gitattributes";
      throw refuse("unfinished-git", `has conflict markers in ${listSome(marked)}`, remedy);
    }
  }
  const tangled = takenIn.find(({ mixed }) => mixed.length > 0);
  if (tangled) {
    const fact = `has lines from ${describeSource(tangled.source, task.target)} among its own in ${listSome(tangled.mixed)}`;
    throw refuse("unfinished-git", fact, "remove those lines");
  }
  if (undecoded.length > 0) {
    const fact = `has edits to ${listSome(undecoded)}, which a git filter failed to decode there`;
    throw refuse("unfinished-git", fact, "undo those edits, or make the filter work and redo them");
  }
  if (oversized.length > 0 && changes.length === 0) {
    throw new UserError(
      "too-large",
      `All that ${task.id} made is untracked and over ${maxUntrackedMb} MB, and was not included automatically: ${listSome(oversized)}.`,
      [
        `If it should land, \`git add\` it in ${slot.path}. Then: ambit land ${task.id}`,
        `Or leave it there, and release the claim: ambit release ${task.id}`,
      ],
    );
  }
  if (oversized.length > 0) {
    output.note(
      `Left out, because it is untracked and over ${maxUntrackedMb} MB: ${listSome(oversized)}. It stays in ${slot.path}; \`git add\` it there and run \`ambit land ${task.id}\` if it should land.`,
    );
  }
}

/** An undeclared file that is identical to the target's version was copied from there. It is not the task's change. */
export async function ownWork(
  ctx: Context<"repo" | "settings" | "output">,
  task: Task,
  { snapshot, tree, changes }: Inspection,
): Promise<{ tree: string; changes: Change[] }> {
  const strays = (await findStrays(ctx, task, changes)).map(({ path }) => path);
  const copied = new Set(strays);
  if (copied.size > 0) {
    const tip = await knownTipFor(ctx, task);
    for (const { path } of await changesBetween(ctx.repo.git, tip.tree, snapshot.tree)) copied.delete(path);
  }
  if (task.review) {
    // A file left out of the last push stays out while it is unchanged. Reverting a pushed change is not a copy.
    const edited = new Set(
      (await changesBetween(ctx.repo.git, task.review.source, snapshot.tree)).map(({ path }) => path),
    );
    for (const path of strays) if (!edited.has(path)) copied.add(path);
    for (const path of task.review.paths) copied.delete(path);
  }
  if (copied.size === 0) return { tree, changes };
  const edits = changes.filter(({ path }) => copied.has(path)).map(({ path, before }) => ({ path, entry: before }));
  return {
    tree: await editTree(ctx.repo.git, tree, edits),
    changes: changes.filter(({ path }) => !copied.has(path)),
  };
}

/** While its workspace was being read, the task was carried to another base, or its conflict was prepared. */
class Outdated extends Error {}

/** Records the scope check in the journal, and holds the task if the check fails. */
function recordProposal(
  { repo, settings }: Context<"repo" | "settings">,
  { id, carries, reconciliation }: Task,
  frozen: Omit<Proposal, "undeclared">,
  changes: Change[],
  strays: PathVersion[],
): Promise<void> {
  return repo.transact(async (tx) => {
    const task = await tx.task(id);
    requireGranted(task);
    if (task.carries !== carries) throw new Outdated();
    // Another process has already queued or landed the same work.
    if (task.phase === "landing" || (task.phase === "landed" && task.proposal?.source === frozen.source)) return;
    // Another process has prepared a conflict meanwhile. A proposal of the old workspace would count as its resolution.
    if (task.reconciliation && task.reconciliation.workspace !== reconciliation?.workspace) throw new Outdated();
    if (task.phase === "landed") await tx.append(id, "task.reopened", {});
    await renewClaim(tx, id, settings.rules);

    const { outside } = await tx.task(id);
    const proposal = {
      ...frozen,
      undeclared: strays.map(({ path, version, symbols }) => ({ path, version, symbols })),
    };
    const undeclared = labelsOf(strays);
    const isViolation =
      undeclared.length > 0 || outside.watched.length > 0 || (changes.length === 0 && outside.paths.length > 0);
    const question = { kind: "scope-violation" as const, undeclared, outside: outside.paths };
    const asked = task.heldBy && (await tx.get("cards", task.heldBy))?.question;
    if (isViolation && task.proposal?.source === frozen.source && isDeepStrictEqual(asked, question) && !task.due)
      return;

    // The same proposal stays with the card that a person may be reading.
    if (!isViolation && task.concerns && task.proposal?.commit === frozen.commit && !task.due) return;

    await unhold(tx, task, "the task was proposed again");
    await closeConflict(tx, id, "the task was proposed again");
    // A reverted change is excused from now on. An allowed change stays allowed only in that version.
    const allowed = task.allowed.filter(({ path }) => changes.some((change) => change.path === path));
    await tx.append(id, "scope.checked", {
      result: isViolation ? "violation" : outside.paths.length > 0 ? "outside" : "pass",
      proposal,
      outside: outside.paths,
      unexcused: task.unexcused.filter((label) =>
        [...undeclared, ...labelsOf(allowed)].some((it) => labelsOverlap(it, label)),
      ),
    });
    if (isViolation) await fileCard(tx, id, question);
    else if (changes.length > 0) await holdForPerson(tx, id, concernsAtFreeze(settings, task));
  });
}

export async function unchanged(repo: Repo, id: string, message: string): Promise<TaskOutcome> {
  const task = await repo.store.task(id);
  const refused = task.refused?.length ? ` It was refused ${describeScope(task.refused)}.` : "";
  const denied = denials(task).map((concern) => ` It ${describeConcern(concern)}.`);
  const summary = await summaryOf(repo.store, id);
  return {
    outcome: "unchanged",
    task: summary,
    message: message + refused + denied.join(""),
    outside: task.outside.paths,
  };
}

export type Frozen =
  /** The task is `proposed` or `held`, or was already in a later phase. */
  | { kind: "proposed" }
  /** With `hasLeftOut`, the agent did something, and none of it counts as its work. */
  | { kind: "empty"; hasLeftOut: boolean }
  /** With `needsCheck`, a conflict has been resolved, and the checks have yet to pass on that very tree. */
  | { kind: "refused"; outcome: TaskOutcome; needsCheck?: boolean };

/** The task has nothing to add to its pull request, so it returns to the `in-review` phase. */
async function keepPullRequest(repo: Repo, id: string): Promise<Frozen> {
  await repo.transact(async (tx) => {
    const task = await tx.task(id);
    if (!task.review || task.turn || hasEnded(task) || (task.phase === "in-review" && !task.due)) return;
    await returnToPullRequest(tx, task, "the task was proposed again");
  });
  return { kind: "proposed" };
}

/** A workspace on another machine cannot be frozen from here, but a proposal that was frozen there can be used. */
function useLastProposal({ repo, output }: Context<"repo" | "output">, task: Task): Frozen {
  const { id, proposal, phase, due } = task;
  if (!proposal || phase === "working" || due || task.turn) requireHere(task, repo.team, `land ${id}`);
  if (phase === "proposed")
    output.note(
      `This is ${id} as it was last proposed. Its workspace, ${describeLocation(task, repo.team)}, was not read.`,
    );
  return { kind: "proposed" };
}

/** Removing the markers resolves a conflict, even without `git add`. A later freeze must not see it as unresolved. */
async function markResolved(slot: Slot, { tree, unmerged }: Snapshot): Promise<void> {
  if (unmerged.length === 0) return;
  const args = ["--literal-pathspecs", "reset", "-q", tree, "--pathspec-from-file=-", "--pathspec-file-nul"];
  // A killed git process may have left the index locked. That must not block the work.
  await gitIn(slot).run(args, { input: joinNul(unmerged), exits: [0, 128] });
}

/** Whether the formatter may change the work that has this version. */
export type MayFormat = (version: string) => boolean;

/** Freezes a task's workspace as its proposal, and checks every change against the task's scope. */
export function freeze(ctx: Context, id: string, mayFormat: MayFormat = () => true): Promise<Frozen> {
  return freezeOnce(ctx, id, mayFormat).catch((error) =>
    error instanceof Outdated ? freeze(ctx, id, mayFormat) : Promise.reject(error),
  );
}

async function freezeOnce(ctx: Context, id: string, mayFormat: MayFormat): Promise<Frozen> {
  const found = await ctx.repo.store.task(id);
  requireGranted(found);
  const needsNoWorkspace =
    found.phase === "landed" ||
    found.phase === "in-review" ||
    (found.undoes && !found.workspace && !found.reconciliation);
  if (found.phase === "landing" || (needsNoWorkspace && !workspaceOf(ctx.repo, found))) return { kind: "proposed" };
  if (isElsewhere(found, ctx.repo.team)) return useLastProposal(ctx, found);

  ctx.output.progress({ kind: "step", text: "Checking the scope", task: id });
  await fetchProposal(ctx, found);
  const slot = await ensureWorkspace(ctx, await selectEditedWorkspace(ctx, found));
  const task = await ctx.repo.store.task(id);
  if (task.reconciliation ? task.reconciliation.workspace !== slot.path : task.hasOldFiles) throw new Outdated();
  const { format } = ctx.settings.config;
  const formatting = format && (await import("../commits/format.js"));
  await formatting?.settleCutOffFormat(ctx, task, slot);
  await releaseBranches(ctx, task, slot);
  const [inspection] = await Promise.all([
    inspect(ctx, task, slot),
    ((task.phase !== "landed" && task.phase !== "in-review") || isMidRun(task)) && compareOutside(ctx, task, slot.path),
  ]);
  const { snapshot, base } = inspection;
  const hasLeftBehind = await saveWork(ctx, slot, id, snapshot, { result: true });
  await settleStash(ctx, slot, inspection.stashes);
  const empty: Frozen = {
    kind: "empty",
    hasLeftOut: (await nameOrigins(ctx, task, slot, inspection)) || hasLeftBehind,
  };
  const { proposal, reconciliation } = task;
  const isSame =
    !reconciliation && proposal?.source === snapshot.tree && (task.phase === "landed" || proposal.base === base);
  if (isSame && task.phase === "landed") return { kind: "proposed" };
  if (!reconciliation && task.review?.source === snapshot.tree && task.outside.paths.length === 0)
    return keepPullRequest(ctx.repo, id);
  await requireCompleteWork(ctx, task, slot, inspection);
  if (reconciliation && reconciliation.checked !== snapshot.tree) {
    const open = await unresolved(ctx.repo, task, reconciliation, slot, snapshot.tree);
    if (open) return { kind: "refused", outcome: open };
    const message = `No conflict is left, but the reconciliation of ${id} cannot be proposed until \`ambit check\` has passed on it as it is now.`;
    const outcome = await conflicted(ctx.repo, task, { ...reconciliation, conflicts: [] }, message);
    return { kind: "refused", outcome, needsCheck: true };
  }

  // Work that is proposed already may have been reviewed, and a resolved conflict has been checked as it is.
  const isNew = !reconciliation && proposal?.source !== snapshot.tree && inspection.changes.length > 0;
  if (formatting && isNew && mayFormat(workVersion(base, inspection.tree, task.commitMessage?.mark))) {
    if (await formatting.formatWork(ctx, task, slot, format, inspection)) return freeze(ctx, id, () => false);
  }
  await takeCommittedMessage(ctx, task, slot, { base, head: snapshot.head });

  // A proposal that a person has trimmed stays valid until the workspace changes.
  const work = isSame
    ? { tree: proposal.tree, changes: await changesBetween(ctx.repo.git, base, proposal.tree) }
    : await ownWork(ctx, task, inspection);
  const isEmpty = work.changes.length === 0;
  if (isEmpty && task.phase === "landed") return { kind: "proposed" };
  if (isEmpty && task.review && task.outside.paths.length === 0) return keepPullRequest(ctx.repo, id);
  if (isEmpty && !proposal && (await ctx.repo.store.task(id)).outside.paths.length === 0) return empty;
  const frozen = isSame
    ? proposal
    : {
        ...(await commitProposal(ctx.repo.git, id, work.tree, base)),
        source: snapshot.tree,
      };
  await publish(ctx, id, frozen.commit);
  if (reconciliation) await markResolved(slot, snapshot);
  await recordProposal(ctx, task, frozen, work.changes, await findStrays(ctx, task, work.changes));
  return isEmpty && !(await ctx.repo.store.task(id)).heldBy ? empty : { kind: "proposed" };
}
