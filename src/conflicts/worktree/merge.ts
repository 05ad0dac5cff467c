import type { Context } from "../../context/context.js";
import { mergeCommits, mergeTrees } from "../../git/merge-tree.js";
import { type Commit, privateCommit } from "../../git/objects.js";
import type { Proposal } from "../../model/task-state.js";
import { applyRules, type RuleMerge } from "./apply-rules.js";

/** Merges a proposal with a commit of the target, using the task's base as the merge base. */
export async function mergeProposal(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  proposal: Pick<Proposal, "base" | "tree"> & { commit?: string },
  onto: Commit,
): Promise<RuleMerge> {
  const { base, tree } = proposal;
  if (base === onto.commit) return { tree, clean: true, conflicts: [], stages: [], merged: [] };
  const { git } = ctx.repo;
  // A committed proposal already has the base as its only parent.
  const merge = proposal.commit
    ? await mergeCommits(git, proposal.commit, await privateCommit(git, onto.tree, [base], "incoming"))
    : await mergeTrees(git, base, tree, onto.tree);
  return applyRules(ctx, merge, {
    base,
    current: tree,
    incoming: onto.tree,
  });
}
