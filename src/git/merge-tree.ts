import { type Git, GitError, splitNul } from "./git.js";
import { privateCommit, type TreeEntry } from "./objects.js";

export interface Stage extends TreeEntry {
  path: string;
  /** 1 is the merge base, 2 the current side, 3 the incoming one. */
  stage: number;
}

export interface Merge {
  /** The merged tree. A file with a conflict contains markers, or one side's version. */
  tree: string;
  clean: boolean;
  stages: Stage[];
  /** Git's messages about the conflicts. A conflict may have a message but no stage. */
  messages: { type: string; paths: string[] }[];
  /** The files whose content both sides changed, with or without a conflict. */
  bothChanged: string[];
}

/** `<tree>␀` then `<mode> <id> <stage>⇥<path>␀`… then `␀` then `<n>␀<path>␀…<type>␀<message>␀`… */
export function parseMerge(stdout: string, clean: boolean): Merge {
  const [tree = "", ...records] = splitNul(stdout);
  const merge: Merge = { tree, clean, stages: [], messages: [], bothChanged: [] };
  let at = 0;
  for (; records[at]; at++) {
    const [, mode = "", id = "", stage, path = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(records[at] as string) ?? [];
    merge.stages.push({ mode, id, stage: Number(stage), path });
  }
  for (at++; at < records.length; ) {
    const end = at + 1 + Number(records[at]);
    const type = records[end] ?? "";
    if (type.startsWith("CONFLICT")) merge.messages.push({ type, paths: records.slice(at + 1, end) });
    if (type === "Auto-merging") merge.bothChanged.push(...records.slice(at + 1, end));
    at = end + 2;
  }
  return merge;
}

/** Merges two commits without changing any file. The given names label the markers. `settings` are for `git -c`. */
export async function mergeCommits(
  git: Git,
  current: string,
  incoming: string,
  settings: string[] = [],
): Promise<Merge> {
  const config = ["merge.conflictStyle=diff3", ...settings].flatMap((setting) => ["-c", setting]);
  const args = ["merge-tree", "--write-tree", "--messages", "-z", current, incoming];
  const { code, stdout, stderr } = await git.run([...config, ...args], { exits: [0, 1] });
  // An unknown commit exits 1 too.
  if (!stdout) throw new GitError(args, stderr);
  return parseMerge(stdout, code === 0);
}

/**
 * Merges two trees with `base` as the merge base. Git 2.39 has no option for that, so both trees are first committed on
 * top of `base`. If only one were, an amended commit could bring back what the other side deleted.
 */
export async function mergeTrees(git: Git, base: string, current: string, incoming: string): Promise<Merge> {
  const [currentCommit, incomingCommit] = await Promise.all([
    privateCommit(git, current, [base], "current"),
    privateCommit(git, incoming, [base], "incoming"),
  ]);
  return mergeCommits(git, currentCommit, incomingCommit);
}
