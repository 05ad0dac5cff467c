import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { mergeCommits, type Stage } from "../../git/merge-tree.js";
import { changesBetween, privateCommit, setRefs } from "../../git/objects.js";
import type { MechanicalMerge } from "../../model/outcome.js";
import { taskRef } from "../../model/task.js";
import type { PreparedConflict } from "../../model/task-state.js";
import { applyRules, type RuleMerge } from "./apply-rules.js";
import { withNewMarkers } from "./markers.js";
import type { Parents } from "./suspects.js";

/** A merge of two commits after git and the rules have run, with diff3 markers. */
export interface Layout extends Parents {
  provisional: string;
  /** Empty when the merge is complete. */
  conflicts: PreparedConflict[];
  stages: Stage[];
  merged: MechanicalMerge[];
}

/** Git creates no index entry for a file added to a folder that the other side split. A decision needs that entry. */
async function stagesForSplits(repo: Repo, merge: RuleMerge, base: string): Promise<Stage[]> {
  const withoutStages = merge.conflicts.filter(({ paths }) => !merge.stages.some(({ path }) => paths.includes(path)));
  if (withoutStages.length === 0) return [];
  const changes = await changesBetween(repo.git, base, merge.tree);
  return withoutStages.flatMap((conflict) => {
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
 * Merges through refs of `owner`, a task or a card, so that the markers show names instead of ids. With `exactBase`,
 * `current` is a proposal, and `parents.base` is the merge base regardless of history.
 */
export async function layOut(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  owner: string,
  parents: Parents,
  exactBase: boolean,
  { runTools = true } = {},
): Promise<Layout> {
  const { git } = ctx.repo;
  const [current, incoming] = [taskRef(owner, "current"), taskRef(owner, "incoming")];
  const incomingCommit = exactBase
    ? await privateCommit(git, `${parents.incoming}^{tree}`, [parents.base], "incoming")
    : parents.incoming;
  await setRefs(git, { [current]: parents.current, [incoming]: incomingCommit });
  const merge = await applyRules(
    ctx,
    await mergeCommits(git, current.slice("refs/".length), incoming.slice("refs/".length)),
    parents,
    { runTools },
  );
  const stages = [...merge.stages, ...(await stagesForSplits(ctx.repo, merge, parents.base))];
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
export async function markUnmerged(
  slot: Slot,
  { stages, provisional }: Pick<Layout, "stages" | "provisional">,
): Promise<void> {
  const removals = [...new Set(stages.map(({ path }) => path))].map(
    (path) => `0 ${"0".repeat(provisional.length)}\t${path}`,
  );
  const entries = stages.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}`);
  // Unlike a later `git add` or `git rm`, removing an entry this way is not recorded as a resolution.
  await gitIn(slot).run(["update-index", "-z", "--index-info"], { input: joinNul([...removals, ...entries]) });
}
