import type { Repo } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import type { Git } from "../../git/git.js";
import { changesBetween, lookUp } from "../../git/objects.js";
import type { PreparedConflict, PreparedReconciliation } from "../../model/task-state.js";
import { isSetAside } from "../worktree/conflicts.js";
import { withNewMarkers } from "../worktree/markers.js";
import { findMergeProblem } from "../worktree/suspects.js";

/**
 * The paths on which someone has run `git add` or `git rm`. A reset leaves the same record in the index, but does not
 * stage the content of `tree`.
 */
export async function decidedIn(
  slot: Slot,
  { conflicts }: Pick<PreparedReconciliation, "conflicts">,
  tree: string,
): Promise<string[]> {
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

export interface Problem {
  path: string;
  text: string;
}

export function markersLeft(path: string): Problem {
  return { path, text: `${path} still has conflict markers` };
}

/** `decided` are the paths that were edited or staged with `git add`. */
export function isDecided({ paths }: PreparedConflict, decided: string[]): boolean {
  return decided.some((done) => paths.some((part) => done === part || done.startsWith(`${part}/`)));
}

/** The conflicts that are still open but have no markers to show it. */
export async function undecided(
  git: Git,
  conflicts: PreparedConflict[],
  tree: string,
  decided: string[],
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const conflict of conflicts) {
    const { path, kind, paths, markers } = conflict;
    if (!isDecided(conflict, decided)) {
      if (!markers) problems.push({ path, text: `${path} (${kind}) has no decision` });
      continue;
    }
    const aside = paths.filter((part) => isSetAside(part, paths));
    const left = await lookUp(
      git,
      aside.map((part) => `${tree}:${part}`),
    );
    problems.push(
      ...aside.filter((_, i) => left[i]).map((part) => ({ path, text: `${part} must be renamed or deleted` })),
    );
  }
  return problems;
}

/** Lists what is still unresolved in a tree. Git's provisional content never counts as a decision. */
export async function verifyReconciliation(
  repo: Repo,
  reconciliation: Omit<PreparedReconciliation, "workspace" | "intents" | "prompt">,
  tree: string,
  decided: string[],
): Promise<Problem[]> {
  const { git } = repo;
  const { conflicts, provisional, proposed, accepted } = reconciliation;
  const edited = (await changesBetween(git, provisional, tree)).map(({ path }) => path);
  const pathsToScan = [...new Set([...conflicts.flatMap(({ paths }) => paths), ...edited])];
  const problems = [
    ...(await withNewMarkers(git, pathsToScan, tree, [proposed, accepted])).map(markersLeft),
    ...(await undecided(git, conflicts, tree, [...edited, ...decided])),
  ];

  // Keeping both sides of a conflict can declare a name twice. `git add` on a flagged file confirms the duplicate.
  const parents = { base: `${proposed}^`, current: proposed, incoming: accepted };
  for (const { path, kind } of problems.length === 0 ? conflicts : []) {
    const problem = await findMergeProblem(git, path, parents, tree);
    if (problem?.kind === "duplicate" && !(kind === "duplicate" && decided.includes(path)))
      problems.push({ path, text: `${path}: ${problem.detail}` });
  }
  return problems;
}
