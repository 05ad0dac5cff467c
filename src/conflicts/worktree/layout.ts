import type { Project } from "../../context/project.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { mergeCommits, type Stage } from "../../git/merge-tree.js";
import { changesBetween, privateCommit, setRefs } from "../../git/objects.js";
import type { MechanicalMerge } from "../../model/outcome.js";
import { taskRef } from "../../model/task.js";
import type { PreparedConflict } from "../../model/task-state.js";
import { type Settled, settle } from "./apply-rules.js";
import { withNewMarkers } from "./markers.js";
import type { Parents } from "./suspects.js";

/** A merge of two commits as git and the rules leave it, with diff3 markers. */
export interface Layout extends Parents {
  provisional: string;
  /** Empty when the merge is complete. */
  conflicts: PreparedConflict[];
  stages: Stage[];
  merged: MechanicalMerge[];
}

/** Git leaves no index entry for a file added to a folder that the other side split. With one, it can be decided. */
async function stagesForSplits(project: Project, merge: Settled, base: string): Promise<Stage[]> {
  const bare = merge.conflicts.filter(({ paths }) => !merge.stages.some(({ path }) => paths.includes(path)));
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

/**
 * Merges through refs of `owner`, a task or a card, so that the markers carry names instead of ids.
 * With `exactBase`, `current` is a proposal, and history has no say in what the base is.
 */
export async function layOut(
  project: Project,
  owner: string,
  parents: Parents,
  exactBase: boolean,
  { runTools = true } = {},
): Promise<Layout> {
  const { git } = project;
  const [current, incoming] = [taskRef(owner, "current"), taskRef(owner, "incoming")];
  const theirs = exactBase
    ? await privateCommit(git, `${parents.incoming}^{tree}`, [parents.base], "incoming")
    : parents.incoming;
  await setRefs(git, { [current]: parents.current, [incoming]: theirs });
  const merge = await settle(
    project,
    await mergeCommits(git, current.slice("refs/".length), incoming.slice("refs/".length)),
    parents,
    { runTools },
  );
  const stages = [...merge.stages, ...(await stagesForSplits(project, merge, parents.base))];
  const marked = await withNewMarkers(
    git,
    merge.conflicts.flatMap(({ paths }) => paths),
    merge.tree,
    [parents.current, parents.incoming],
  );
  const conflicts = merge.conflicts.map((conflict) => ({
    ...conflict,
    markers: conflict.paths.length === 1 && marked.includes(conflict.path),
  }));
  return { ...parents, provisional: merge.tree, conflicts, stages, merged: merge.merged };
}

/** Shows the conflicts as unmerged in a worktree that has the provisional tree. */
export async function markUnmerged(slot: Slot, { stages, provisional }: Layout): Promise<void> {
  const removals = [...new Set(stages.map(({ path }) => path))].map(
    (path) => `0 ${"0".repeat(provisional.length)}\t${path}`,
  );
  const entries = stages.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}`);
  // Removing an entry this way leaves no trace of a resolution, unlike `git add` and `git rm` later.
  await gitIn(slot).run(["update-index", "-z", "--index-info"], { input: joinNul([...removals, ...entries]) });
}
