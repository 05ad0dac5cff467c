import { type Merge, mergeTrees } from "../git/merge-tree.js";
import type { Commit } from "../git/objects.js";
import type { Proposal } from "../model/task.js";
import type { Project } from "../workspace/project.js";

/** A proposal merged with a commit of the target, against the task's own base. */
export async function mergeProposal(
  project: Project,
  proposal: Pick<Proposal, "base" | "tree">,
  onto: Commit,
): Promise<Merge> {
  if (proposal.base === onto.commit) return { tree: proposal.tree, clean: true, stages: [], messages: [] };
  return mergeTrees(project.git, proposal.base, proposal.tree, onto.tree);
}
