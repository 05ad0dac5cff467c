import { listSome } from "../../base/words.js";
import { hasNewMarkers, withNewMarkers } from "../../conflicts/worktree/markers.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { changesBetween, entryAt } from "../../git/objects.js";
import { activeBase, type Task, taskRef } from "../../model/task.js";
import { isMade, stepsOf } from "../../workspace/own/commits.js";
import { bytesOnDisk } from "../../workspace/own/conversions.js";
import { isSameEntry } from "../../workspace/own/lines.js";
import { isProvided } from "../../workspace/own/not-work.js";
import type { TakenIn } from "../../workspace/own/own-work.js";
import type { Inspection } from "../tasks/inspect.js";

export function describeSource(source: TakenIn["source"], target: string): string {
  return {
    target: `commits of ${target} that the task does not land on`,
    stash: "your stash",
    submodule: `a submodule that git did not update with ${target}`,
  }[source];
}

/** The changed files with conflict markers that neither the base nor a commit that the agent merged has. */
export async function markedFiles(repo: Repo, task: Task, slot: Slot, inspection: Inspection): Promise<string[]> {
  const { base, tree, changes } = inspection;
  const steps = await stepsOf(slot);
  const hasMerged = steps.some(({ action }) =>
    /^(merge|pull|rebase|cherry-pick|revert|commit \((merge|cherry))/.test(action),
  );
  const longest = new Map<string, number>();
  for (const { path } of changes.filter(({ after }) => after?.mode.startsWith("100"))) {
    const text = bytesOnDisk(slot, path)?.toString("latin1");
    if (!text || text.includes("\0")) continue;
    const edges = [...text.matchAll(/^(<{7,}|>{7,})( |\r?$)/gm)].map(([, marker = ""]) => marker.length);
    // A row of equals signs alone is too common to count, unless git has had the chance to write it.
    if (edges.length > 0 || (hasMerged && hasNewMarkers(path, text, [])))
      longest.set(
        path,
        edges.reduce((a, b) => Math.max(a, b), 7),
      );
  }
  if (longest.size === 0) return [];
  // As for git itself, this attribute tells markers from text that only looks like them.
  const sizes = await gitIn(slot).records(["check-attr", "-z", "--stdin", "conflict-marker-size"], {
    input: joinNul([...longest.keys()]),
  });
  const paths = [...longest].filter(([, length], at) => !(Number(sizes[at * 3 + 2]) > length)).map(([path]) => path);
  return withNewMarkers(repo.git, paths, tree, [...new Set([base, activeBase(task) as string])]);
}

/** The paths whose staged or committed change the disk has taken back. The disk decides what lands. */
async function overruled(repo: Repo, slot: Slot, { snapshot, base }: Inspection): Promise<string[]> {
  const { git } = repo;
  const { head, tree, staged, converted, links } = snapshot;
  const paths = new Set<string>();
  const changed = new Map(snapshot.changes.map((change) => [change.path, change]));
  for (const { path, before, after } of staged) {
    const now = changed.get(path) ? changed.get(path)?.after : await entryAt(git, tree, path);
    if (!isSameEntry(now, after) && (isSameEntry(now, before) || !changed.has(path))) paths.add(path);
  }
  if ((await stepsOf(slot)).some((step) => step.id === head && isMade(step))) {
    const uncommitted = new Map((await changesBetween(git, head, tree)).map(({ path, after }) => [path, after]));
    for (const { path, before } of uncommitted.size > 0 ? await changesBetween(git, base, head) : []) {
      const isNested = snapshot.nested.includes(path);
      if (uncommitted.has(path) && isSameEntry(uncommitted.get(path), before) && !isNested) paths.add(path);
    }
  }
  // `git commit -a` converts files that the agent never opened. That is worth a word only if it is all there is.
  const isExplained = (path: string) => links.includes(path) || isProvided(slot, path) || converted.includes(path);
  return [...[...paths].filter((path) => !isExplained(path)), ...(changed.size === 0 ? converted : [])];
}

/** Names what the agent took in or took back, and the branches that it merged. Returns whether anything is left out. */
export async function nameOrigins(
  { repo, output }: Context<"repo" | "output">,
  { id, target, reconciliation }: Task,
  slot: Slot,
  inspection: Inspection,
): Promise<boolean> {
  const { takenIn, merged } = inspection;
  for (const source of new Set(takenIn.map(({ source }) => source))) {
    const paths = [...new Set(takenIn.flatMap((taken) => (taken.source === source ? taken.paths : [])))];
    if (paths.length > 0)
      output.note(
        `Left out of ${id}, because it came from ${describeSource(source, target)}: ${listSome(paths)}. It is saved: git show ${taskRef(id, "work")}`,
      );
  }
  if (merged.length > 0) output.note(`The agent of ${id} merged ${listSome(merged)}, which is now part of its work.`);
  const paths = reconciliation ? [] : await overruled(repo, slot, inspection);
  if (paths.length > 0)
    output.note(
      `Left out of ${id}, because it is staged or committed but not on disk: ${listSome(paths)}. It is saved: git log -p ${taskRef(id, "work")}`,
    );
  return paths.length > 0 || takenIn.some((taken) => taken.paths.length > 0);
}
