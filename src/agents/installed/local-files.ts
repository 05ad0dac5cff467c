// A CLI's instructions and settings that git ignores, such as CLAUDE.local.md, are in no worktree. They are lent to the
// workspace for one turn, so that no check and no other agent depends on them.

import { copyFileSync, mkdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { parentsOf, statOf } from "../../base/files.js";
import { Git, joinNul } from "../../git/git.js";
import { withScratchFolder } from "../../git/objects.js";
import { adapters } from "../adapters.js";
import { installations } from "./installations.js";

async function ignoredFiles(checkout: string, patterns: string[]): Promise<string[]> {
  const list = (some: string[], ...flags: string[]) =>
    new Git(checkout).records([
      ...["ls-files", "-z", "--others", "--ignored", "--exclude-standard", ...flags, "--"],
      ...some.map((pattern) => `:(glob)${pattern.replace(/\/$/, "/**")}`),
    ]);
  const anywhere = patterns.filter((pattern) => pattern.startsWith("**/"));
  const found = await Promise.all([
    // With --directory, git does not search an ignored folder such as node_modules.
    list(anywhere, "--directory"),
    list(patterns.filter((pattern) => !anywhere.includes(pattern))),
  ]);
  return [...new Set(found.flat())].filter((file) => attempt(() => statSync(join(checkout, file)).isFile()));
}

/** Nothing is overwritten, written through a link, or put where it would count as the agent's work. */
async function thoseWithRoom(workspace: string, files: string[]): Promise<string[]> {
  const isOpen = (folder: string) => attempt(() => statOf(join(workspace, folder))?.isDirectory() ?? true);
  const free = files.filter((file) => parentsOf(file).every(isOpen) && !statOf(join(workspace, file)));
  if (free.length === 0) return [];
  // Git fails for a path inside a submodule.
  return new Git(workspace).records(["check-ignore", "-z", "--stdin"], { input: joinNul(free), exits: [0, 1, 128] });
}

function copy(from: string, to: string, file: string): void {
  mkdirSync(dirname(join(to, file)), { recursive: true });
  copyFileSync(join(from, file), join(to, file));
}

/** Runs `work` while the workspace has the agent's ignored files from the checkout. A copy that it changes stays. */
export async function withLocalFiles<T>(
  agent: string,
  checkout: string,
  workspace: string,
  work: () => Promise<T>,
): Promise<T> {
  const patterns = installations.get(agent)?.projectFiles;
  const files = patterns ? await thoseWithRoom(workspace, await ignoredFiles(checkout, patterns)) : [];
  if (files.length === 0) return work();
  return withScratchFolder(async (staged) => {
    for (const file of files) attempt(() => copy(checkout, staged, file));
    // What `init --agent` added is for the user's own sessions. It would run each hook twice, and say to claim first.
    attempt(() => adapters.get(agent)?.settings?.remove(staged));
    const lent = files.filter((file) => statOf(join(staged, file)));
    const newFolders = [...new Set(lent.flatMap(parentsOf))].filter((folder) => !statOf(join(workspace, folder)));
    try {
      for (const file of lent) copy(staged, workspace, file);
      return await work();
    } finally {
      for (const file of lent) {
        const path = join(workspace, file);
        attempt(() => readFileSync(path).equals(readFileSync(join(staged, file))) && rmSync(path));
      }
      for (const folder of newFolders.sort().reverse()) attempt(() => rmdirSync(join(workspace, folder)));
    }
  });
}
