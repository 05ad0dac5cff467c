import { hasCode } from "../base/errors.js";
import type { Project } from "../context/project.js";
import { isAncestor } from "../git/objects.js";
import { landedCommits } from "../model/task.js";
import { Drainer } from "./drainer.js";
import { followRemote, settleOpenMove } from "./move.js";
import { RemoteTarget } from "./remote-target.js";

/** In a team, these tasks may have been landed by another machine, which cannot move this one's branch. */
export async function catchUp(project: Project, branch: string, own: string[]): Promise<void> {
  const { team, store, git } = project;
  if (!team?.remote) return;
  const tasks = await Promise.all(own.map((id) => store.task(id)));
  const [last] = tasks.filter(({ phase }) => phase === "landed").sort((a, b) => b.ticket - a.ticket);
  const commit = last && landedCommits(last).at(-1);
  if (!commit || (await isAncestor(git, commit, `refs/heads/${branch}`))) return;

  const target = new RemoteTarget(project, branch, team.remote);
  let notes = [`Your own ${branch} does not have it yet. To catch up: git pull`];
  try {
    const tip = await target.tip();
    // It is not worth waiting for the queue.
    await Drainer.attempt(project, branch, async (drainer) => {
      await settleOpenMove(project, drainer);
      notes = await followRemote(drainer, target, tip.commit);
    });
  } catch (error) {
    if (!hasCode(error)) throw error;
  }
  for (const note of notes) project.note(note);
}
