import type { Project } from "../../context/project.js";
import { mergeCommits, mergeTrees } from "../../git/merge-tree.js";
import { type Commit, privateCommit } from "../../git/objects.js";
import type { Proposal } from "../../model/task-state.js";
import { type Settled, settle } from "./apply-rules.js";

/** A proposal merged with a commit of the target, against the task's own base. */
export async function mergeProposal(
  project: Project,
  proposal: Pick<Proposal, "base" | "tree"> & { commit?: string },
  onto: Commit,
): Promise<Settled> {
  const { base, tree } = proposal;
  if (base === onto.commit) return { tree, clean: true, conflicts: [], stages: [], merged: [] };
  const { git } = project;
  // A frozen proposal has the base as its only parent already.
  const merge = proposal.commit
    ? await mergeCommits(git, proposal.commit, await privateCommit(git, onto.tree, [base], "incoming"))
    : await mergeTrees(git, base, tree, onto.tree);
  return settle(project, merge, {
    base,
    current: tree,
    incoming: onto.tree,
  });
}
