import type { Git, GitOptions } from "./git.js";

export interface StatusEntry {
  path: string;
  /** Git's two letters: index and work tree, or `??` and `!!`. */
  state: string;
}

/** Runs `git status` without writing the index. A path that stands for a whole folder ends in a slash. */
export async function statusOf(git: Git, flags: string[], options?: GitOptions): Promise<StatusEntry[]> {
  const records = await git.records(["status", "--porcelain=v1", "-z", "--no-renames", ...flags], options);
  return records.map((record) => ({ state: record.slice(0, 2), path: record.slice(3) }));
}
