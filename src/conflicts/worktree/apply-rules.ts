import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Merge, Stage } from "../../git/merge-tree.js";
import { changesBetween, editTree, entryAt, readBlob, type TreeEntry } from "../../git/objects.js";
import { readTextBlob, writeTextBlob } from "../../git/text.js";
import type { Conflict, MechanicalMerge } from "../../model/outcome.js";
import { hasKeys } from "../../scope/keys.js";
import { conflictsOf } from "./conflicts.js";
import { losesUpgrade } from "./lockfile-text.js";
import { isGoSum, isLockfile, isManifestOf, lockAdvice, lockCommand, regenerate } from "./lockfiles.js";
import { findMergeProblem, type Parents } from "./suspects.js";

type OpenConflict = Conflict & { paths: string[] };

/** A merge after Ambit's own rules have been applied. */
export interface RuleMerge {
  /** Provisional, while there are conflicts. */
  tree: string;
  clean: boolean;
  conflicts: OpenConflict[];
  /** The index entries that show those conflicts as unmerged. */
  stages: Stage[];
  merged: MechanicalMerge[];
}

function isTextual({ kind, paths }: OpenConflict): boolean {
  return (kind === "text" || kind === "add/add") && paths.length === 1;
}

async function mergeByRule(
  repo: Repo,
  path: string,
  stages: Stage[],
): Promise<{ entry: TreeEntry; rules: string[] } | undefined> {
  const [base, current, incoming] = [1, 2, 3].map((number) =>
    stages.find((stage) => stage.path === path && stage.stage === number),
  );
  if (!current || !incoming || (!base && current.mode !== incoming.mode)) return undefined;
  const texts = await Promise.all(
    [base, current, incoming].map((side) => (side ? readTextBlob(repo.git, side.id) : "")),
  );
  if (texts.includes(undefined)) return undefined;
  const [baseText = "", currentText = "", incomingText = ""] = texts;
  const { mergeByRule } = await import("../rules/mechanical.js");
  const result = await mergeByRule(path, { base: baseText, current: currentText, incoming: incomingText });
  const { mode } = current.mode === base?.mode ? incoming : current;
  return result && { entry: { mode, id: await writeTextBlob(repo.git, result.text) }, rules: result.rules };
}

/** Takes the target's copy of a lockfile that both sides changed, and updates it with the lockfile's tool. */
async function updateLockfile(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  state: RuleMerge,
  path: string,
  parents: Parents,
  runTools: boolean,
): Promise<void> {
  const { git } = ctx.repo;
  const incoming = await entryAt(ctx.repo.git, parents.incoming, path);
  if (!incoming) return;
  state.tree = await editTree(git, state.tree, [{ path, entry: incoming }]);
  state.conflicts = state.conflicts.filter((conflict) => conflict.path !== path);
  const command = lockCommand(path, (await readBlob(git, incoming.id))?.toString() ?? "");

  const attempt = async () => {
    if (!runTools) return { why: "Its tool was not run." };
    if (state.conflicts.some((conflict) => isManifestOf(path, conflict.path)))
      return { why: "Its manifest has to be resolved first." };
    if (isGoSum(path)) return regenerate(ctx, state.tree, parents.base, path, command);
    // An upgrade that only the lockfile records would be lost silently.
    const own = await changesBetween(git, parents.base, parents.current);
    if (!own.some((change) => isManifestOf(path, change.path)))
      return { why: "The task changed it but no manifest, so that change has to be made again." };
    const made = await regenerate(ctx, state.tree, parents.base, path, command);
    if ("why" in made) return made;
    const [base = "", current = "", regenerated = ""] = await Promise.all(
      [`${parents.base}:${path}`, `${parents.current}:${path}`, made.id].map(async (name) =>
        (await readBlob(git, name))?.toString(),
      ),
    );
    return losesUpgrade(base, current, regenerated)
      ? { why: "The task changed a version that only the lockfile records, so that change has to be made again." }
      : made;
  };
  const result = await attempt();
  if ("why" in result) {
    const detail = `It is the target's copy. ${result.why} ${lockAdvice(path, command)}`;
    state.conflicts.push({ path, kind: "lockfile", detail, paths: [path] });
    return;
  }
  state.tree = await editTree(git, state.tree, [{ path, entry: { mode: incoming.mode, id: result.id } }]);
  state.merged.push({ path, rule: "lockfile" });
}

/** Builds index entries for a path where git saw no conflict, and so created none. */
async function stagesFor(repo: Repo, path: string, { base, current, incoming }: Parents): Promise<Stage[]> {
  const entries = await Promise.all([base, current, incoming].map((root) => entryAt(repo.git, root, path)));
  return entries.flatMap((entry, index) => (entry ? [{ ...entry, path, stage: index + 1 }] : []));
}

/** Merges conflicts by rule, regenerates lockfiles, and reports clean but incorrect merges as conflicts. */
export async function applyRules(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  merge: Merge,
  parents: Parents,
  { runTools = true } = {},
): Promise<RuleMerge> {
  const found = conflictsOf(merge);
  const state: RuleMerge = { tree: merge.tree, clean: false, conflicts: [], stages: [], merged: [] };
  const edits: { path: string; entry: TreeEntry }[] = [];
  for (const conflict of found) {
    const { path } = conflict;
    const result =
      isTextual(conflict) && !isLockfile(path) ? await mergeByRule(ctx.repo, path, merge.stages) : undefined;
    if (result) edits.push({ path, entry: result.entry });
    else state.conflicts.push(conflict);
    for (const rule of result?.rules ?? []) state.merged.push({ path, rule });
  }
  if (edits.length > 0) state.tree = await editTree(ctx.repo.git, state.tree, edits);

  const conflictAt = (path: string) => state.conflicts.find(({ paths }) => paths.includes(path));
  for (const path of merge.bothChanged.filter((path) => !isLockfile(path) && !conflictAt(path))) {
    const problem = await findMergeProblem(ctx.repo.git, path, parents, state.tree);
    if (!problem) continue;
    // Both sides may have started the same map, such as `dependencies`, at different places.
    const result = hasKeys(path) && (await mergeByRule(ctx.repo, path, await stagesFor(ctx.repo, path, parents)));
    if (result) {
      state.tree = await editTree(ctx.repo.git, state.tree, [{ path, entry: result.entry }]);
      state.merged.push(...result.rules.map((rule) => ({ path, rule })));
    } else state.conflicts.push({ ...problem, paths: [path] });
  }
  for (const path of merge.bothChanged.filter(isLockfile)) {
    if ((conflictAt(path)?.paths.length ?? 1) === 1) await updateLockfile(ctx, state, path, parents, runTools);
  }

  for (const { path, paths, detail } of state.conflicts) {
    const own = merge.stages.filter((stage) => paths.includes(stage.path));
    state.stages.push(...(own.length === 0 && detail ? await stagesFor(ctx.repo, path, parents) : own));
  }
  // If git reported a conflict but none could be parsed from its output, the merge is not clean.
  return { ...state, clean: state.conflicts.length === 0 && (merge.clean || found.length > 0) };
}
