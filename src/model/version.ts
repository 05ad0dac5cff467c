import { shortHash } from "../base/ids.js";
import type { Proposal } from "./task-state.js";

/**
 * Names one version of a task's work. The base is part of it, since the same tree on another base is another change. So
 * is the `mark` of a commit message that an agent wrote.
 */
export function workVersion(base: string, tree: string, mark: number | undefined): string {
  if (mark === undefined) return tree.slice(0, 10) + base.slice(0, 6);
  return tree.slice(0, 8) + shortHash(`${base} ${mark}`).toString(16).padStart(8, "0");
}

export function versionOf({ base, source, mark }: Proposal): string {
  return workVersion(base, source, mark);
}

export function namesOf(proposal: Proposal): string[] {
  const { base, tree, mark, commit, formerVersions = [] } = proposal;
  return [...new Set([...formerVersions, versionOf(proposal), workVersion(base, tree, mark), commit])];
}

/** Whether `name` is this proposal's version or its commit, or the start of either. */
export function isVersionOf(proposal: Proposal, name: string): boolean {
  return namesOf(proposal).some((it) => it.startsWith(name.toLowerCase()));
}

/** Whether `name` is this commit's id, or the start of it. */
export function isCommit(commit: string | undefined, name: string): boolean {
  return commit?.startsWith(name.toLowerCase()) ?? false;
}
