import { joinNul } from "../git/git.js";
import { type Merge, mergeCommits, type Stage } from "../git/merge-tree.js";
import { type Commit, changesBetween, privateCommit, setRefs } from "../git/objects.js";
import {
  type PreparedConflict,
  type PreparedReconciliation,
  type Proposal,
  type Task,
  taskRef,
} from "../model/task.js";
import type { Project } from "../workspace/project.js";
import { gitIn } from "../workspace/slots.js";
import { withNewMarkers } from "./markers.js";
import { reconciliationPrompt } from "./prompt.js";
import { type Settled, settle } from "./settle.js";
import { freshWorkspace } from "./workspace.js";

/** The merge once more, through refs, so that the markers carry names instead of ids. */
async function labelledMerge(project: Project, task: string, proposal: Proposal, accepted: Commit): Promise<Merge> {
  const [current, incoming] = [taskRef(task, "current"), taskRef(task, "incoming")];
  const onBase = await privateCommit(project.git, accepted.tree, [proposal.base], "incoming");
  await setRefs(project.git, { [current]: proposal.commit, [incoming]: onBase });
  return mergeCommits(project.git, current.slice("refs/".length), incoming.slice("refs/".length));
}

/** Git leaves no index entry for a file added to a folder that the other side split. With one, it can be decided. */
async function stagesForSplits(
  project: Project,
  merge: Settled,
  base: string,
  conflicts: { paths: string[] }[],
): Promise<Stage[]> {
  const bare = conflicts.filter(({ paths }) => !merge.stages.some(({ path }) => paths.includes(path)));
  if (bare.length === 0) return [];
  const changes = await changesBetween(project.git, base, merge.tree);
  return bare.flatMap((conflict) => {
    const stages = changes.flatMap(({ path, before, after }) =>
      after && !before && conflict.paths.some((folder) => path.startsWith(`${folder}/`))
        ? [{ ...after, path, stage: 2 }]
        : [],
    );
    conflict.paths.push(...stages.map(({ path }) => path));
    return stages;
  });
}

/** Lays a conflict out in a fresh workspace, as `git merge` would have, with HEAD at the accepted commit. */
export async function prepareReconciliation(
  project: Project,
  task: Task,
  proposal: Proposal,
  accepted: Commit,
): Promise<PreparedReconciliation> {
  const parents = { base: proposal.base, current: proposal.tree, incoming: accepted.tree };
  const merge = await settle(project, await labelledMerge(project, task.id, proposal, accepted), parents);
  const found = merge.conflicts;
  const stages = [...merge.stages, ...(await stagesForSplits(project, merge, proposal.base, found))];
  const marked = await withNewMarkers(
    project.git,
    found.flatMap(({ paths }) => paths),
    merge.tree,
    [proposal.commit, accepted.commit],
  );
  const conflicts: PreparedConflict[] = found.map((conflict) => ({
    ...conflict,
    markers: conflict.paths.length === 1 && marked.includes(conflict.path),
  }));

  const slot = await freshWorkspace(project, task.id, accepted, merge.tree);
  const removals = [...new Set(stages.map(({ path }) => path))].map(
    (path) => `0 ${"0".repeat(merge.tree.length)}\t${path}`,
  );
  const entries = stages.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}`);
  // Removing an entry this way leaves no trace of a resolution, unlike `git add` and `git rm` later.
  await gitIn(slot).run(["update-index", "-z", "--index-info"], { input: joinNul([...removals, ...entries]) });

  return {
    workspace: slot.path,
    accepted: accepted.commit,
    proposed: proposal.commit,
    provisional: merge.tree,
    conflicts,
    prompt: await reconciliationPrompt(project, task, proposal, accepted.commit, conflicts),
  };
}
