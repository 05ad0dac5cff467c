import type { Repo } from "../../context/repo.js";
import type { Git } from "../../git/git.js";
import { type Change, changesBetween, editTree, isAncestor, mergeBase } from "../../git/objects.js";
import { type ReflogEntry, readReflog } from "../../git/reflog.js";
import { couldBeChance } from "./coincidence.js";
import { isMade, tipsBeyond } from "./commits.js";
import { pathsOf } from "./from-stash.js";
import { allPresent, isSameEntry } from "./lines.js";
import type { Foreign } from "./take-out.js";

// A task lands on one tip of its target. But its agent can also take in commits that this tip lacks: the user's
// unpushed commits, a remote's newer ones, and those that were amended or dropped in the meantime.

export interface History {
  target: string;
  /** The commit that the work would land on. */
  tip: string;
  /** The base that the task was given, and the base that its files have now. */
  recorded: string;
  base: string;
  /** Its bases on the targets that it had before. */
  formerBases?: string[];
  head: string;
  steps: ReflogEntry[];
  /** The length of the reflog of each of the target's refs when the workspace was handed over. */
  logged: Record<string, number>;
}

/**
 * The target's branch in this repository, and on the remotes that it is shared through. A branch of that name on
 * another remote, such as a fork's upstream, is another branch.
 */
export function targetRefs({ location, team }: Repo, target: string): string[] {
  const names = new Set([team?.remote, location.settings.get(`branch.${target}.remote`), "origin"]);
  const remotes = [...names].filter((name) => location.settings.has(`remote.${name}.url`));
  return [`refs/heads/${target}`, ...remotes.map((remote) => `refs/remotes/${remote}/${target}`)];
}

async function revList(git: Git, revisions: string[], flags: string[] = []): Promise<string[]> {
  const input = `${revisions.join("\n")}\n`;
  return (await git.line(["rev-list", "--ignore-missing", "--stdin", ...flags], { input })).split("\n").filter(Boolean);
}

const maxFormerTips = 200;

/** The commits that the target has or had, here or on a remote, and that neither its tip nor the work's base has. */
export async function otherTargetCommits(repo: Repo, history: History): Promise<string[]> {
  const { git, location } = repo;
  const { target, tip, base, recorded, formerBases = [], steps, logged } = history;
  const refs = targetRefs(repo, target);
  const logs = await Promise.all(refs.map((ref) => readReflog(git, location.commonDir, ref)));
  const [recent, earlier] = [[...refs, recorded, ...formerBases], [] as string[]];
  for (const [at, log] of logs.entries()) {
    const atHandover = (logged[refs[at] as string] ?? log.length) - 1;
    recent.push(...log.slice(Math.max(atHandover, 0)).map(({ id }) => id));
    earlier.push(...log.slice(Math.max(atHandover - maxFormerTips, 0), Math.max(atHandover, 0)).map(({ id }) => id));
  }
  const known = [`^${tip}`, `^${base}`];
  const [lately, before] = await Promise.all([
    revList(git, [...recent, ...known]),
    // What was moved from the target to a branch before the task began is that branch's work.
    earlier.length > 0 && (steps.length > 0 || history.head !== base)
      ? revList(git, [...earlier, ...known], ["--not", "--branches"])
      : [],
  ]);
  const made = new Set(steps.filter(isMade).map(({ id }) => id));
  // Within the same second, a cherry-pick of the target's next commit makes that very commit again.
  const picked = steps.filter(({ action }) => action.startsWith("cherry-pick")).map(({ id }) => id);
  for (const id of picked.length > 0 ? await revList(git, [...refs, ...known]) : [])
    if (picked.includes(id)) made.delete(id);
  return [...new Set([...lately, ...before])].filter((id) => !made.has(id));
}

const maxCompared = 200;

/** The changes from `others` that may be in a workspace. `changes` lead from its base to `tree`. */
export async function takenFromTarget(
  repo: Repo,
  { target, tip, recorded, head, steps }: History,
  others: string[],
  tree: string,
  changes: Change[],
): Promise<Foreign[]> {
  if (others.length === 0 || changes.length === 0) return [];
  const { git } = repo;
  const visited = new Set(await revList(git, [head, recorded, ...steps.map(({ id }) => id), `^${tip}`]));
  const inHistory = new Set(await revList(git, [head, `^${tip}`]));
  const taken: Foreign[] = [];
  const covered = new Set<string>();
  const merged = others.filter((id) => visited.has(id));
  for (const to of await tipsBeyond(git, merged, [tip])) {
    const from = await mergeBase(git, to, tip);
    // A commit that the agent only looked at is judged by its content, below. So is one that it squashed.
    if (!from || !(inHistory.has(to) || (await isAncestor(git, to, recorded)))) continue;
    taken.push({ from, to });
    for (const id of await revList(git, [to, `^${tip}`])) covered.add(id);
  }

  // A cherry-pick, a squash and `git checkout main -- FILE` leave no trace in the history.
  const changed = new Map(changes.map((change) => [change.path, change]));
  // But a task that is run again after its commit was dropped writes the same lines by itself.
  const current = new Set(await revList(git, [...targetRefs(repo, target), `^${tip}`]));
  const rest = others.filter((id) => !covered.has(id) && (current.has(id) || visited.has(id))).slice(0, maxCompared);
  const paths = rest.length > 0 ? await pathsOf(git, rest) : undefined;
  for (const id of rest.filter((id) => paths?.get(id)?.some((path) => changed.has(path)))) {
    const from = await mergeBase(git, id, tip);
    if (!from) continue;
    const own = await changesBetween(git, `${id}^`, id);
    const copies = (await changesBetween(git, from, id)).filter(
      ({ path, after }) => after && changed.has(path) && isSameEntry(changed.get(path)?.after, after),
    );
    const edits = copies.map(({ path, after }) => ({ path, entry: after }));
    if (edits.length > 0) taken.push({ from, to: await editTree(git, from, edits) });
    const isWhole = own.every(({ path }) => changed.has(path)) && (await allPresent(git, tree, own));
    const wasPicked =
      copies.length > 0 || visited.has(id) || steps.some(({ action }) => action.startsWith("cherry-pick"));
    if (isWhole && (wasPicked || !(await couldBeChance(git, `${id}^`, id)))) taken.push({ from: `${id}^`, to: id });
  }
  return taken;
}

/** The branches, other than the target and the agent's own, whose commits the work has. */
export async function mergedBranches(repo: Repo, history: History, others: string[]): Promise<string[]> {
  const { git } = repo;
  const { target, tip, base, recorded, head, steps } = history;
  const made = new Set(steps.filter(isMade).map(({ id }) => id));
  const beyond = await revList(git, [head, ...[tip, base, recorded, ...others].map((id) => `^${id}`)]);
  const names = new Set<string>();
  const merged = beyond.filter((id) => !made.has(id));
  for (const id of await tipsBeyond(git, merged, [tip])) {
    const format = "--format=%(objectname) %(refname) %(refname:short) %(symref)";
    const listing = await git.line([
      "for-each-ref",
      format,
      "--contains",
      id,
      "refs/heads",
      "refs/remotes",
      "refs/tags",
    ]);
    const refs = listing
      .split("\n")
      .map((line) => line.split(" "))
      .filter(([at = "", ref = "", , link]) => at && !link && !made.has(at) && !targetRefs(repo, target).includes(ref));
    const name = (refs.find(([at]) => at === id) ?? refs[0])?.[2];
    if (name) names.add(name);
  }
  return [...names];
}
