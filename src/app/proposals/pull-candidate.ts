import type { Project } from "../../context/project.js";
import { mergeCommits } from "../../git/merge-tree.js";
import { type Commit, privateCommit } from "../../git/objects.js";

/**
 * What merging a pull request would give if its `head` were followed by `tree`, and the commit to judge that against.
 * If the base conflicts by now, that is a card's work, and the pull request is checked by itself.
 */
export async function onceMerged(
  project: Project,
  head: Commit,
  tree: string,
  base: Commit,
): Promise<{ tree: string; on: Commit }> {
  if (head.commit === base.commit) return { tree, on: base };
  const { git } = project;
  const merge = await mergeCommits(git, await privateCommit(git, tree, [head.commit], "current"), base.commit);
  if (merge.clean) return { tree: merge.tree, on: base };
  project.note("The pull request conflicts with its base, so it was checked by itself.");
  return { tree, on: head };
}
