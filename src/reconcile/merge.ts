import { mergeTrees } from "../git/merge-tree.js";
import type { Commit } from "../git/objects.js";
import type { Proposal } from "../model/task.js";
import type { Project } from "../workspace/project.js";
import { type Settled, settle } from "./settle.js";

/** A proposal merged with a commit of the target, against the task's own base. */
export async function mergeProposal(
  project: Project,
  proposal: Pick<Proposal, "base" | "tree">,
  onto: Commit,
): Promise<Settled> {
  const { base, tree } = proposal;
  if (base === onto.commit) return { tree, clean: true, conflicts: [], stages: [], merged: [] };
  return settle(project, await mergeTrees(project.git, base, tree, onto.tree), {
    base,
    current: tree,
    incoming: onto.tree,
  });
}
