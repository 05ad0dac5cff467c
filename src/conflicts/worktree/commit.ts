import type { Git } from "../../git/git.js";
import { privateCommit, setRefs } from "../../git/objects.js";
import { taskRef } from "../../model/task.js";
import type { Proposal } from "../../model/task-state.js";

/** Commits a resolved tree, or an agent's tree, as a task's proposal on `base`. */
export async function commitProposal(
  git: Git,
  task: string,
  tree: string,
  base: string,
): Promise<Pick<Proposal, "commit" | "tree" | "base">> {
  const commit = await privateCommit(git, tree, [base], `Proposal of ${task}`);
  await setRefs(git, { [taskRef(task, "proposal")]: commit });
  return { commit, tree, base };
}
