import type { Project } from "../../context/project.js";
import type { Merge, Stage } from "../../git/merge-tree.js";
import { changesBetween, editTree, entryAt, readBlob, type TreeEntry } from "../../git/objects.js";
import { readTextBlob, writeTextBlob } from "../../git/text.js";
import type { Conflict, MechanicalMerge } from "../../model/outcome.js";
import { conflictsOf } from "./conflicts.js";
import { losesUpgrade } from "./lockfile-text.js";
import { feeds, isGoSum, isLockfile, lockAdvice, lockCommand, regenerate } from "./lockfiles.js";
import { type Parents, suspectIn } from "./suspects.js";

type Open = Conflict & { paths: string[] };

/** A merge after Ambit's own rules have had their say. */
export interface Settled {
  /** Provisional, while there are conflicts. */
  tree: string;
  clean: boolean;
  conflicts: Open[];
  /** The index entries that show those conflicts as unmerged. */
  stages: Stage[];
  merged: MechanicalMerge[];
}

function isTextual({ kind, paths }: Open): boolean {
  return (kind === "text" || kind === "add/add") && paths.length === 1;
}

async function byRule(
  project: Project,
  path: string,
  stages: Stage[],
): Promise<{ entry: TreeEntry; rules: string[] } | undefined> {
  const [base, current, incoming] = [1, 2, 3].map((number) =>
    stages.find((stage) => stage.path === path && stage.stage === number),
  );
  if (!current || !incoming || (!base && current.mode !== incoming.mode)) return undefined;
  const texts = await Promise.all(
    [base, current, incoming].map((side) => (side ? readTextBlob(project.git, side.id) : "")),
  );
  if (texts.includes(undefined)) return undefined;
  const [baseText = "", currentText = "", incomingText = ""] = texts;
  const { mergeMechanically } = await import("../rules/mechanical.js");
  const result = await mergeMechanically(path, { base: baseText, current: currentText, incoming: incomingText });
  const { mode } = current.mode === base?.mode ? incoming : current;
  return result && { entry: { mode, id: await writeTextBlob(project.git, result.text) }, rules: result.rules };
}

/** Takes the target's copy of a lockfile that both sides changed, and has its tool bring that up to date. */
async function relock(
  project: Project,
  state: Settled,
  path: string,
  parents: Parents,
  runTools: boolean,
): Promise<void> {
  const { git } = project;
  const theirs = await entryAt(project.git, parents.incoming, path);
  if (!theirs) return;
  state.tree = await editTree(git, state.tree, [{ path, entry: theirs }]);
  state.conflicts = state.conflicts.filter((conflict) => conflict.path !== path);
  const command = lockCommand(path, (await readBlob(git, theirs.id))?.toString() ?? "");

  const attempt = async () => {
    if (!runTools) return { why: "Its tool was not run." };
    if (state.conflicts.some((conflict) => feeds(path, conflict.path)))
      return { why: "Its manifest has to be resolved first." };
    if (isGoSum(path)) return regenerate(project, state.tree, parents.base, path, command);
    // An upgrade that only the lockfile records would be lost in silence.
    const own = await changesBetween(git, parents.base, parents.current);
    if (!own.some((change) => feeds(path, change.path)))
      return { why: "The task changed it but no manifest, so that change has to be made again." };
    const made = await regenerate(project, state.tree, parents.base, path, command);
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
  state.tree = await editTree(git, state.tree, [{ path, entry: { mode: theirs.mode, id: result.id } }]);
  state.merged.push({ path, rule: "lockfile" });
}

/** Git saw no conflict in these, so it left no entries for them. */
async function stagesFor(project: Project, path: string, { base, current, incoming }: Parents): Promise<Stage[]> {
  const entries = await Promise.all([base, current, incoming].map((root) => entryAt(project.git, root, path)));
  return entries.flatMap((entry, index) => (entry ? [{ ...entry, path, stage: index + 1 }] : []));
}

/** Settles what rules can, regenerates lockfiles, and turns what has merged cleanly but wrongly into conflicts. */
export async function settle(
  project: Project,
  merge: Merge,
  parents: Parents,
  { runTools = true } = {},
): Promise<Settled> {
  const found = conflictsOf(merge);
  const state: Settled = { tree: merge.tree, clean: false, conflicts: [], stages: [], merged: [] };
  const edits: { path: string; entry: TreeEntry }[] = [];
  for (const conflict of found) {
    const { path } = conflict;
    const result = isTextual(conflict) && !isLockfile(path) ? await byRule(project, path, merge.stages) : undefined;
    if (result) edits.push({ path, entry: result.entry });
    else state.conflicts.push(conflict);
    for (const rule of result?.rules ?? []) state.merged.push({ path, rule });
  }
  if (edits.length > 0) state.tree = await editTree(project.git, state.tree, edits);

  const conflictAt = (path: string) => state.conflicts.find(({ paths }) => paths.includes(path));
  for (const path of merge.bothChanged.filter((path) => !isLockfile(path) && !conflictAt(path))) {
    const suspect = await suspectIn(project.git, path, parents, state.tree);
    if (suspect) state.conflicts.push({ ...suspect, paths: [path] });
  }
  for (const path of merge.bothChanged.filter(isLockfile)) {
    if ((conflictAt(path)?.paths.length ?? 1) === 1) await relock(project, state, path, parents, runTools);
  }

  for (const { path, paths, detail } of state.conflicts) {
    const own = merge.stages.filter((stage) => paths.includes(stage.path));
    state.stages.push(...(own.length === 0 && detail ? await stagesFor(project, path, parents) : own));
  }
  // Git's exit status outranks what could be read of its account.
  return { ...state, clean: state.conflicts.length === 0 && (merge.clean || found.length > 0) };
}
