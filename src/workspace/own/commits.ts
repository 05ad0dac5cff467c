import type { Slot } from "../../context/slots.js";
import { Git } from "../../git/git.js";
import { changesBetween, entryAt, lookUp, mergeBase } from "../../git/objects.js";
import { type ReflogEntry, readReflog } from "../../git/reflog.js";
import { readGuardLog } from "../shared-refs/guard.js";
import { readHandover } from "./handover.js";
import { allPresent, isSameEntry } from "./lines.js";

/** Where HEAD has been in a workspace since it was handed over, oldest first. */
export async function stepsOf(slot: Slot): Promise<ReflogEntry[]> {
  return (await readReflog(new Git(slot.gitDir, slot.gitDir), slot.gitDir, "HEAD")).slice(
    readHandover(slot)?.earlierSteps ?? 0,
  );
}

/** Whether a step made its commit, and did not just go to one. */
export function isMade({ action }: ReflogEntry): boolean {
  const [verb = ""] = action.split(": ");
  if (/^(merge|pull|cherry-pick)\b.*: fast-forward( \(.*\))?$/i.test(action) || action.endsWith(": fast-forward"))
    return false;
  return (
    /^(commit|merge|pull|rebase|cherry-pick|revert|am)\b/.test(verb) && !/\((start|finish|abort|reset)\)$/.test(verb)
  );
}

/** Every commit that the agent made or went to, and every stash entry that it made. Some may not be commits. */
export async function touchedCommits(slot: Slot): Promise<string[]> {
  const { stashed, refused } = readGuardLog(slot);
  return [...new Set([...(await stepsOf(slot)).map(({ id }) => id), ...stashed, ...refused])];
}

/** Those of `ids` that are commits which neither `kept` nor another of them contains. */
export async function tipsBeyond(git: Git, ids: string[], kept: string[]): Promise<string[]> {
  const found = await lookUp(
    git,
    ids.filter((id) => !kept.includes(id)),
  );
  const commits = found.flatMap((object) => (object?.type === "commit" ? object.id : []));
  if (commits.length === 0) return [];
  const input = `${[...commits, ...kept.map((id) => `^${id}`)].join("\n")}\n`;
  const lines = (await git.line(["rev-list", "--parents", "--stdin"], { input }))
    .split("\n")
    .map((it) => it.split(" "));
  const parents = new Set(lines.flatMap(([, ...rest]) => rest));
  return lines.flatMap(([id]) => (id && !parents.has(id) ? id : []));
}

/** What a stash entry would apply, with its untracked files. */
export async function stashChanges(git: Git, id: string) {
  const [untracked] = await lookUp(git, [`${id}^3`]);
  const added = untracked && (await git.records(["ls-tree", "-r", "-z", untracked.id]));
  return [
    ...(await changesBetween(git, `${id}^`, id)),
    ...(added ?? []).map((record) => {
      const [, mode = "", blob = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(record) ?? [];
      return { path, before: undefined, after: { mode, id: blob } };
    }),
  ];
}

/** Whether the work goes on from a commit that is no longer in its history, as after an amend, rebase or squash. */
async function wasCarriedOn(git: Git, id: string, steps: ReflogEntry[], head: string, tree: string): Promise<boolean> {
  const fork = (await mergeBase(git, id, head)) ?? head;
  const changes = await changesBetween(git, fork, id);
  const later = steps.slice(steps.findLastIndex((step) => step.id === id) + 1);
  const [next] = later;
  if (next?.action.startsWith("commit (amend)")) {
    // An amend may rewrite any line. Only a file whose change it takes back altogether is left behind.
    for (const { path, before } of changes) {
      const versions = await Promise.all([next.id, tree].map((root) => entryAt(git, root, path)));
      if (versions.every((version) => isSameEntry(version, before))) return false;
    }
    return true;
  }
  const isRebase = /^(rebase|pull)\b/.test(next?.action ?? "");
  const successor = isRebase
    ? (later.find(({ action }) => /\(finish\)/.test(action)) ?? later.findLast(isMade))
    : later.find(isMade);
  for (const root of [tree, ...(successor ? [successor.id] : [])])
    if (await allPresent(git, root, changes, isRebase ? ["all", "some"] : ["all"])) return true;
  return false;
}

export interface LeftBehind {
  id: string;
  kind: "commit" | "stash";
}

/** The agent's commits and stash entries whose changes are not in its work. */
export async function leftBehind(
  git: Git,
  slot: Slot,
  { head, tree }: { head: string; tree: string },
): Promise<LeftBehind[]> {
  const steps = await stepsOf(slot);
  const { stashed, applied } = readGuardLog(slot);
  const left: LeftBehind[] = [];
  const made = steps.filter(isMade).map(({ id }) => id);
  for (const id of await tipsBeyond(git, made, [head]))
    if (!(await wasCarriedOn(git, id, steps, head, tree))) left.push({ id, kind: "commit" });
  for (const id of await tipsBeyond(
    git,
    stashed.filter((id) => !applied.includes(id)),
    [],
  ))
    if (!(await allPresent(git, tree, await stashChanges(git, id)))) left.push({ id, kind: "stash" });
  return left;
}
