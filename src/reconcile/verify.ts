import { changesBetween, lookUp } from "../git/objects.js";
import type { PreparedReconciliation } from "../model/task.js";
import type { Project } from "../workspace/project.js";
import { gitIn, type Slot } from "../workspace/slots.js";
import { isSetAside } from "./conflicts.js";
import { withNewMarkers } from "./markers.js";
import { suspectIn } from "./suspects.js";

/**
 * The paths on which someone has run `git add` or `git rm`. A reset leaves the same trace in the index, but does not
 * stage what `tree` holds.
 */
export async function decidedIn(slot: Slot, { conflicts }: Pick<PreparedReconciliation, "conflicts">, tree: string): Promise<string[]> {
  const git = gitIn(slot);
  const [records, unstaged] = await Promise.all([
    git.records(["ls-files", "-z", "--resolve-undo"]),
    git.records(["diff-index", "-z", "--cached", "--name-only", "--diff-filter=u", "--ignore-submodules=none", tree]),
  ]);
  const open = conflicts.filter(({ paths }) => paths.some((path) => unstaged.includes(path)));
  return records
    .map((record) => record.slice(record.indexOf("\t") + 1))
    .filter((path) => !open.some(({ paths }) => paths.includes(path)));
}

/** What is still unresolved in a tree, one line each. What git put there provisionally never counts as a decision. */
export async function verifyReconciliation(
  project: Project,
  reconciliation: PreparedReconciliation,
  tree: string,
  decided: string[],
): Promise<string[]> {
  const { git } = project;
  const { conflicts, provisional, proposed, accepted } = reconciliation;
  const edited = (await changesBetween(git, provisional, tree)).map(({ path }) => path);
  const suspects = [...new Set([...conflicts.flatMap(({ paths }) => paths), ...edited])];
  const problems = (await withNewMarkers(git, suspects, tree, [proposed, accepted])).map(
    (path) => `${path} still has conflict markers`,
  );

  const settled = [...edited, ...decided];
  for (const { path, kind, paths, markers } of conflicts) {
    const isSettled = settled.some((done) => paths.some((part) => done === part || done.startsWith(`${part}/`)));
    if (!markers && !isSettled) problems.push(`${path} (${kind}) has no decision`);
    const aside = paths.filter((part) => isSetAside(part, paths));
    const left = await lookUp(
      git,
      aside.map((part) => `${tree}:${part}`),
    );
    if (isSettled)
      problems.push(...aside.filter((_, i) => left[i]).map((part) => `${part} must be renamed or deleted`));
  }
  // Keeping both sides of a conflict can declare a name twice. `git add` on a flagged file says that this is meant.
  const parents = { base: `${proposed}^`, current: proposed, incoming: accepted };
  for (const { path, kind } of problems.length === 0 ? conflicts : []) {
    const suspect = await suspectIn(git, path, parents, tree);
    if (suspect?.kind === "duplicate" && !(kind === "duplicate" && decided.includes(path)))
      problems.push(`${path}: ${suspect.detail}`);
  }
  return problems;
}
