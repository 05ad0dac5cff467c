import { hasCode } from "../base/errors.js";
import type { Context } from "../context/context.js";
import { isAncestor } from "../git/objects.js";
import { landedCommits } from "../model/task.js";
import { Drainer } from "./drainer.js";
import { followRemote, recoverOpenMove } from "./move.js";
import { RemoteTarget } from "./targets/remote-target.js";

/** Updates the local branch. In a team, another machine may have landed these tasks, and it cannot move this branch. */
export async function catchUp(
  ctx: Context<"repo" | "settings" | "output">,
  branch: string,
  own: string[],
): Promise<void> {
  const { team, store, git } = ctx.repo;
  if (!team?.remote) return;
  const tasks = await Promise.all(own.map((id) => store.task(id)));
  const [last] = tasks.filter(({ phase }) => phase === "landed").sort((a, b) => b.ticket - a.ticket);
  const commit = last && landedCommits(last).at(-1);
  if (!commit || (await isAncestor(git, commit, `refs/heads/${branch}`))) return;

  const target = new RemoteTarget(ctx, branch, team.remote);
  let notes = [`Your own ${branch} does not have it yet. To catch up: git pull`];
  try {
    const tip = await target.tip();
    // If another process is draining the queue, skip the update instead of waiting.
    await Drainer.attempt(ctx, branch, async (drainer) => {
      await recoverOpenMove(ctx, drainer);
      notes = await followRemote(drainer, target, tip.commit);
    });
  } catch (error) {
    if (!hasCode(error)) throw error;
  }
  for (const note of notes) ctx.output.note(note);
}
