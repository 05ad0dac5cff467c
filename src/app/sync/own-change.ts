// Finds a task's own change, so that it can be put on another base.

import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Slot } from "../../context/slots.js";
import type { Git } from "../../git/git.js";
import type { Task } from "../../model/task.js";
import type { Proposal } from "../../model/task-state.js";
import { whyUnsaveable } from "../../workspace/save.js";
import { takeCommittedMessage } from "../commits/committed-message.js";
import { ownWork, requireCompleteWork } from "../proposals/freeze.js";
import { inspect } from "../tasks/inspect.js";
import { saveTaskWork } from "../tasks/save.js";

export type Work = Pick<Proposal, "base" | "tree">;

/** A proposal leaves out what a person has trimmed, for as long as the files stay the same. */
function asProposed({ proposal }: Task, base: string, source: string): Work | undefined {
  return proposal?.source === source && proposal.base === base ? proposal : undefined;
}

/**
 * Saves all that a workspace has, and returns its task's own change. That is `task.proposal` itself if nothing has changed
 * since. `command` is the one to run again after a refusal.
 */
export async function workInWorkspace(ctx: Context, task: Task, slot: Slot, command: string): Promise<Work> {
  await saveTaskWork(ctx, task);
  const inspection = await inspect(ctx, task, slot);
  const { snapshot, base } = inspection;
  const left = whyUnsaveable(snapshot);
  if (left) {
    const code = snapshot.oversized.length > 0 ? "too-large" : "submodule-work";
    throw new UserError(code, `${task.id} has what git cannot carry to another base: ${left}.`, [
      `Move that out of ${slot.path}. Then: ambit ${command}`,
    ]);
  }
  await requireCompleteWork(ctx, task, slot, inspection, command);
  await takeCommittedMessage(ctx, task, slot, { base, head: snapshot.head });
  const proposed = asProposed(task, base, snapshot.tree);
  if (proposed) return proposed;
  // The target may have been deleted.
  const { tree } = await ownWork(ctx, task, inspection).catch((error) =>
    error instanceof UserError ? inspection : Promise.reject(error),
  );
  return { base, tree };
}

async function changedLines(git: Git, { base, tree }: Work): Promise<string> {
  const flags = ["-r", "-p", "-U0", "--binary", "--no-renames", "--ignore-submodules=none"];
  const { bytes } = await git.run(["diff-tree", ...flags, base, tree]);
  // These lines say where a change is, which differs on another base.
  return bytes.toString("latin1").replace(/^(@@ |index )[^\n]*\n/gm, "");
}

/** Whether two changes add and remove the same lines in the same files. */
export async function isSameChange(git: Git, a: Work, b: Work): Promise<boolean> {
  const [first, second] = await Promise.all([changedLines(git, a), changedLines(git, b)]);
  return first === second;
}
