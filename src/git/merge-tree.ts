import { type Git, GitError, splitNul } from "./git.js";
import { privateCommit, type TreeEntry } from "./objects.js";

export interface Stage extends TreeEntry {
  path: string;
  /** 1 is the base, 2 the current side, 3 the incoming one. */
  stage: number;
}

export interface Merge {
  /** With conflicts, this is provisional: it holds markers, or one side's version. */
  tree: string;
  clean: boolean;
  stages: Stage[];
  /** Git's own accounts of the conflicts. There may be one without any stage. */
  messages: { type: string; paths: string[] }[];
  /** The files whose content both sides changed, conflicts or not. */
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

/** Merges two commits, touching no file. Their names, as given, label the markers. `settings` are for `git -c`. */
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
 * Merges two trees against exactly this base. Git 2.39 cannot be told a base, so both sides are committed on it
 * anew: with only one redone, an amended commit brings back what the other side deleted.
 */
export async function mergeTrees(git: Git, base: string, current: string, incoming: string): Promise<Merge> {
  const [ours, theirs] = await Promise.all([
    privateCommit(git, current, [base], "current"),
    privateCommit(git, incoming, [base], "incoming"),
  ]);
  return mergeCommits(git, ours, theirs);
}
