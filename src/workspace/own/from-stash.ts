import type { Repo } from "../../context/repo.js";
import type { Slot } from "../../context/slots.js";
import type { Git } from "../../git/git.js";
import { type Change, editTree } from "../../git/objects.js";
import { type ReflogEntry, readReflog } from "../../git/reflog.js";
import { readGuardLog } from "../shared-refs/guard.js";
import { couldBeChance } from "./coincidence.js";
import { stashChanges } from "./commits.js";
import { readHandover, updateHandover } from "./handover.js";
import { allPresent, isSameEntry, presenceIn } from "./lines.js";
import type { Foreign } from "./take-out.js";

export function sharedStash({ git, location }: Repo): Promise<ReflogEntry[]> {
  return readReflog(git, location.commonDir, "refs/stash");
}

/** The entries that the user's stash has, or had at some time that Ambit looked. Oldest first. */
async function usersEntries(repo: Repo, slot: Slot): Promise<ReflogEntry[]> {
  const handover = readHandover(slot);
  const known = handover?.stash ?? [];
  const { stashed } = readGuardLog(slot);
  // Without a guard, only its message tells where an entry was made. A workspace is on no branch, or on a new one.
  const isUsers = ({ action }: ReflogEntry) => {
    const branch = /^(?:WIP on|On) ([^:]+):/.exec(action)?.[1];
    return branch && branch !== "(no branch)" && (handover?.branches?.includes(`refs/heads/${branch}`) ?? handover);
  };
  const newer = (await sharedStash(repo)).filter(
    (entry) => !known.some(({ id }) => id === entry.id) && !stashed.includes(entry.id) && isUsers(entry),
  );
  return [...known, ...newer];
}

/** Notes the user's entries, so that one is still known after an agent has popped it. */
export async function rememberStash(repo: Repo, slot: Slot): Promise<void> {
  const stash = await usersEntries(repo, slot);
  if (stash.length > (readHandover(slot)?.stash.length ?? 0)) updateHandover(slot, { stash });
}

/** The paths that each of these commits changes, in one process. A stash entry's untracked files are in its third parent. */
export async function pathsOf(git: Git, ids: string[]): Promise<Map<string, string[]>> {
  const flags = ["-z", "--name-only", "--no-renames", "--root", "--diff-merges=first-parent", "--format=%x01%H"];
  const { stdout } = await git.run(
    ["log", "--no-walk", "--no-show-signature", "--ignore-missing", "--stdin", ...flags],
    { input: `${ids.join("\n")}\n` },
  );
  const commits = stdout.split("\x01").map((text) => text.split("\0"));
  return new Map(commits.map(([id = "", ...paths]) => [id, paths.map((it) => it.replace(/^\n/, "")).filter(Boolean)]));
}

export interface AppliedStash extends Foreign {
  entry: ReflogEntry;
}

/** The entries of the user's stash that were applied in a workspace. `changes` lead from its base to `tree`. */
export async function appliedStashes(repo: Repo, slot: Slot, tree: string, changes: Change[]): Promise<AppliedStash[]> {
  const { git } = repo;
  const entries = changes.length > 0 ? await usersEntries(repo, slot) : [];
  if (entries.length === 0) return [];
  const changed = new Map(changes.map((change) => [change.path, change]));
  const present = new Set((await sharedStash(repo)).map(({ id }) => id));
  const paths = await pathsOf(
    git,
    entries.map(({ id }) => id),
  );
  const applied: AppliedStash[] = [];
  for (const entry of entries) {
    const tracked = paths.get(entry.id);
    if (!tracked || (tracked.length > 0 && !tracked.some((path) => changed.has(path)))) continue;
    const stashed = await stashChanges(git, entry.id);
    const found: Change[] = [];
    for (const change of stashed) {
      const own = changed.get(change.path);
      if (!own || !(await allPresent(git, tree, [change]))) continue;
      // The user may have committed the same lines before the task began.
      const base = own.before && (await editTree(git, tree, [{ path: own.path, entry: own.before }]));
      if (!base || (await presenceIn(git, base, change)) !== "all") found.push(change);
    }
    // An agent may write a part of what the user has stashed by itself. If the entry is gone too, that is no accident.
    if (found.length === 0 || (found.length < stashed.length && present.has(entry.id))) continue;
    const edits = found.map(({ path, after }) => ({ path, entry: after }));
    const [from, to] = [`${entry.id}^`, await editTree(git, `${entry.id}^`, edits)];
    const isCopy = found.some(({ path, after }) => isSameEntry(changed.get(path)?.after, after));
    // An agent that Ambit runs has a stash of its own, so an entry that is gone was taken by the user.
    const wasPopped = !present.has(entry.id) && readHandover(slot)?.branches !== undefined;
    if (isCopy || wasPopped || !(await couldBeChance(git, from, to))) applied.push({ entry, from, to });
  }
  return applied;
}
