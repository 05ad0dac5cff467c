import { shortId } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { detachedHead, gitIn, type Slot } from "../../context/slots.js";
import { changesBetween, lookUp } from "../../git/objects.js";
import { type ReflogEntry, readReflog, valueBefore } from "../../git/reflog.js";
import { branchOf, linkedWorktrees, mainWorktree, unfinishedOperation } from "../../git/repository.js";
import type { Task } from "../../model/task.js";
import { stepsOf } from "../own/commits.js";
import { appliedStashes, sharedStash } from "../own/from-stash.js";
import { readHandover, updateHandover } from "../own/handover.js";
import { readGuardLog } from "./guard.js";

// What can still be done about shared refs once an agent's git has run without the guard, or round it.

/** Whether an entry has gone from the user's stash since the workspace was handed over. */
export async function hasStashLost(repo: Repo, slot: Slot): Promise<boolean> {
  const present = (await sharedStash(repo)).map(({ id }) => id);
  return (readHandover(slot)?.stash ?? []).some(({ id }) => !present.includes(id));
}

/** An agent that finds strange changes after a pop may throw them away. Git keeps the result of its last merge. */
async function appliedAndUndone(repo: Repo, slot: Slot): Promise<ReflogEntry[]> {
  if (!(await hasStashLost(repo, slot))) return [];
  const [merged, head] = await lookUp(gitIn(slot), ["AUTO_MERGE", "HEAD"]);
  if (!merged || !head) return [];
  const changes = await changesBetween(repo.git, head.id, merged.id);
  return (await appliedStashes(repo, slot, merged.id, changes)).map(({ entry }) => entry);
}

/**
 * Takes the agent's entries off the shared stash, and puts back those of the user's that it dropped, or `applied` and
 * dropped. The workspace must have been saved.
 */
export async function settleStash({ repo, output }: Context<"repo" | "output">, slot: Slot, applied: ReflogEntry[]) {
  const { shared, dropped } = readGuardLog(slot);
  for (const id of shared) {
    const at = (await sharedStash(repo)).reverse().findIndex((entry) => entry.id === id);
    if (at >= 0) await repo.git.run(["stash", "drop", "-q", `stash@{${at}}`], { exits: [0, 1] });
  }
  const took = [...applied, ...(await appliedAndUndone(repo, slot))].map(({ id }) => id);
  // Each is put back only once. After that, it is the user who has dropped it.
  const { stash = [], putBack = [] } = readHandover(slot) ?? {};
  const taken = stash.filter(({ id }) => !putBack.includes(id) && (dropped.includes(id) || took.includes(id)));
  if (taken.length === 0) return;
  const present = (await sharedStash(repo)).map(({ id }) => id);
  for (const { id, action } of taken.filter(({ id }) => !present.includes(id))) {
    await repo.git.run(["stash", "store", "-m", action, id]);
    output.note(`The agent took "${action}" from your stash. It is back there.`);
  }
  updateHandover(slot, { putBack: [...putBack, ...taken.map(({ id }) => id)] });
}

async function isCheckedOut({ location }: Repo, branch: string): Promise<boolean> {
  const worktrees = [mainWorktree(location) ?? [], linkedWorktrees(location.commonDir)].flat();
  return (await Promise.all(worktrees.map(branchOf))).includes(branch);
}

/** A branch that was moved while it was checked out in the workspace has the same entries in its reflog as HEAD. */
async function undoMoves(
  { repo, output }: Context<"repo" | "output">,
  task: Task,
  branch: string,
  steps: ReflogEntry[],
) {
  const ref = `refs/heads/${branch}`;
  const log = await readReflog(repo.git, repo.location.commonDir, ref);
  // Only the end of a rebase is worded differently in the two.
  const gist = (action: string) => action.replace(/\(finish\).*/s, "");
  const isAgents = ({ id, time, action }: ReflogEntry) =>
    steps.some((step) => step.id === id && step.time === time && gist(step.action) === gist(action));
  const message = `Ambit: put back after ${task.id}`;
  const sincePutBack = log.slice(log.findLastIndex(({ action }) => action === message) + 1);
  const last = sincePutBack.findLast(isAgents);
  if (!last) return;
  // A reflog that had expired begins with the agent's own move.
  const before = log.findLast((entry) => !isAgents(entry))?.id ?? (await valueBefore(repo.git, ref, log));
  if (!before || before === last.id) return;
  const canUndo = last === log.at(-1) && !(await isCheckedOut(repo, branch));
  const undone =
    canUndo && (await repo.git.run(["update-ref", "-m", message, ref, before, last.id], { exits: [0, 128] }));
  output.note(
    undone && undone.code === 0
      ? `The agent had moved ${branch} to ${shortId(last.id)}, unchecked. ${branch} is back at ${shortId(before)}.`
      : `The agent moved ${branch} to ${shortId(last.id)}, unchecked, and ${branch} has been used since. See: git reflog ${branch}`,
  );
}

/** Detaches a workspace from the target or a branch of the user's, and puts back those that its agent has moved. */
export async function releaseBranches(ctx: Context<"repo" | "output">, task: Task, slot: Slot): Promise<void> {
  const steps = await stepsOf(slot);
  const current = detachedHead(slot) ? undefined : await branchOf(slot);
  if (steps.length === 0 && !current) return;
  const handover = readHandover(slot);
  const { refs } = readGuardLog(slot);
  const isShared = (branch: string) => branch === task.target || handover?.branches?.includes(`refs/heads/${branch}`);
  const isUnknown = (branch: string) => handover && !handover.branches && !refs.has(`refs/heads/${branch}`);
  if (current && (isShared(current) || isUnknown(current)) && unfinishedOperation(slot.gitDir) !== "rebase")
    await gitIn(slot).run(["update-ref", "--no-deref", "-m", "checkout: detached by Ambit", "HEAD", "HEAD"], {
      exits: [0, 128],
    });
  const visited = steps.flatMap(({ action }) => /^checkout: moving from \S+ to (\S+)$/.exec(action)?.[1] ?? []);
  for (const branch of new Set([...visited, current ?? []].flat()))
    if (isShared(branch)) await undoMoves(ctx, task, branch, steps);
}
