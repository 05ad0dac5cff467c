import type { Context } from "../../context/context.js";
import type { Commit } from "../../git/objects.js";
import { describeReconciliation, incomingOf } from "../../model/describe/conflict.js";
import type { Task } from "../../model/task.js";
import type { PreparedReconciliation, Proposal } from "../../model/task-state.js";
import { intentsOf, removalsFrom } from "./intents.js";
import { layOut, markUnmerged } from "./layout.js";
import { freshWorkspace } from "./workspace.js";

/** Sets up a conflict in a new workspace, as `git merge` would, with HEAD at the accepted commit. */
export async function prepareReconciliation(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  task: Task,
  proposal: Proposal,
  accepted: Commit,
): Promise<PreparedReconciliation> {
  const layout = await layOut(
    ctx,
    task.id,
    { base: proposal.base, current: proposal.commit, incoming: accepted.commit },
    true,
  );
  const { provisional, conflicts } = layout;
  const slot = await freshWorkspace(ctx, task.id, accepted, provisional);
  await markUnmerged(slot, layout);
  const paths = conflicts.flatMap((conflict) => conflict.paths);
  const incoming = [
    ...(await intentsOf(ctx.repo, proposal.base, accepted.commit, paths)),
    ...(await removalsFrom(ctx.repo, task, proposal.base)),
  ];
  const prepared = {
    workspace: slot.path,
    accepted: accepted.commit,
    proposed: proposal.commit,
    provisional,
    conflicts,
    intents: { current: [task.intent], incoming },
  };
  const next = `Then run \`ambit land ${task.id}\`, which runs the checks first.`;
  return { ...prepared, prompt: `${describeReconciliation(incomingOf(task), prepared)}\n\n${next}` };
}
