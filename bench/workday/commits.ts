// Copies a run of a project's commits into a repository of their own. The project's repository is only read.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { taskCount } from "./model.js";

export interface CopiedCommit {
  /** Its id in the project. */
  original: string;
  id: string;
  parent: string;
}

/** The branch of the copies. */
export const realBranch = "real";

function git(cwd: string, args: string[], input?: string | Buffer): Buffer {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd, input, maxBuffer: 2 ** 30, stdio: "pipe" });
}

function lines(cwd: string, args: string[], input?: string): string[] {
  return git(cwd, args, input).toString().split("\n").filter(Boolean);
}

/** The commits of a run, oldest first, after the commit that they start from. Commits with no change are left out. */
function chooseCommits(path: string, run: number): { commit: string; tree: string }[] {
  const chosen = lines(path, ["log", "--first-parent", "--reverse", "--format=%H %T", "HEAD"])
    .map((line) => line.split(" "))
    .map(([commit = "", tree = ""]) => ({ commit, tree }))
    .filter(({ tree }, index, all) => tree !== all[index - 1]?.tree);
  const start = chosen.length - run * taskCount - 1;
  if (start < 0) throw new Error(`${path} has fewer than ${run * taskCount} commits with a change.`);
  return chosen.slice(start, start + taskCount + 1);
}

/** A partial clone lacks some files. Returns the tree without them. */
function without(folder: string, tree: string, missing: Set<string>): string {
  if (missing.size === 0) return tree;
  const entries = git(folder, ["ls-tree", "-r", "-z", tree]).toString().split("\0");
  const kept = entries.filter((entry) => !missing.has(entry.split(/[ \t]/)[2] ?? ""));
  git(folder, ["read-tree", "--empty"]);
  git(folder, ["update-index", "-z", "--index-info"], kept.join("\0"));
  return lines(folder, ["write-tree"]).join();
}

/** Run 1 has the newest commits on HEAD's first-parent line, and run 2 those before. A merge becomes a plain commit. */
export function copyCommits(path: string, run: number, folder: string): CopiedCommit[] {
  const chosen = chooseCommits(path, run);
  const trees = chosen.map(({ tree }) => `${tree}\n`).join("");
  mkdirSync(folder, { recursive: true });
  git(folder, ["init", "-q", "-b", realBranch]);
  const pack = git(path, ["pack-objects", "--revs", "--missing=allow-any", "--stdout", "--quiet"], trees);
  git(folder, ["index-pack", "--stdin"], pack);
  const objects = lines(folder, ["rev-list", "--objects", "--missing=print", "--stdin"], trees);
  const missing = new Set(objects.filter((line) => line.startsWith("?")).map((line) => line.slice(1)));

  const copies: CopiedCommit[] = [];
  let parent = "";
  for (const { commit, tree } of chosen) {
    const parents = parent ? ["-p", parent] : [];
    const id = lines(folder, ["commit-tree", ...parents, "-m", commit, without(folder, tree, missing)]).join();
    if (parent) copies.push({ original: commit, id, parent });
    parent = id;
  }
  git(folder, ["update-ref", "HEAD", parent]);
  return copies;
}
