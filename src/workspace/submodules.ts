import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/files.js";
import { removeFolder } from "../base/folders.js";
import { Git } from "../git/git.js";
import { gitlinkMode, lookUp } from "../git/objects.js";
import { statusOf } from "../git/status.js";

export async function submodulePaths(git: Git): Promise<string[]> {
  if (!statOf(join(git.cwd, ".gitmodules"))) return [];
  const args = ["config", "-z", "--file", ".gitmodules", "--get-regexp", String.raw`^submodule\..*\.path$`];
  return (await git.records(args, { exits: [0, 1, 128] })).map((record) => record.slice(record.indexOf("\n") + 1));
}

/** Only gitlinks in the index count, because anyone can write anything in `.gitmodules`. */
async function gitlinks(git: Git): Promise<{ path: string; commit: string }[]> {
  const paths = await submodulePaths(git);
  if (paths.length === 0) return [];
  const entries = await git.records(["--literal-pathspecs", "ls-files", "-s", "-z", "--", ...paths], {
    exits: [0, 128],
  });
  return entries
    .filter((entry) => entry.startsWith(gitlinkMode))
    .map((entry) => ({ path: entry.slice(entry.indexOf("\t") + 1), commit: entry.split(" ")[1] ?? "" }));
}

export async function emptySubmodules(git: Git): Promise<void> {
  for (const { path } of await gitlinks(git)) {
    await removeFolder(join(git.cwd, path));
    mkdirSync(join(git.cwd, path), { recursive: true });
  }
}

/**
 * Fills each submodule from the user's own copy. `git submodule update` would need the network, and would write to the
 * config that all worktrees share. Returns the submodules that stay empty.
 */
export async function fillSubmodules(git: Git, checkout: string): Promise<string[]> {
  const empty: string[] = [];
  for (const { path, commit } of await gitlinks(git)) {
    const source = join(checkout, path);
    if (!statOf(join(source, ".git")) || !(await lookUp(new Git(source), [commit]))[0]) {
      empty.push(path);
      continue;
    }
    const copy = new Git(join(git.cwd, path));
    // The files of its refs, and their times, later tell whether the agent has moved it.
    const env = { GIT_DEFAULT_REF_FORMAT: "files" };
    await new Git(git.cwd).run(["clone", "-q", "--shared", "--no-checkout", "--", source, copy.cwd], { env });
    await copy.run(["checkout", "-q", "--detach", commit]);
    await copy.run(["update-ref", "refs/remotes/ambit/base", commit]);
    empty.push(...(await fillSubmodules(copy, source)).map((inner) => `${path}/${inner}`));
  }
  return empty;
}

/** Submodules with edits or commits that exist nowhere else. Those cannot be saved under a ref of this repository. */
export async function editedSubmodules(git: Git): Promise<string[]> {
  const edited: string[] = [];
  for (const { path } of await gitlinks(git)) {
    if (!statOf(join(git.cwd, path, ".git"))) continue;
    const inner = new Git(join(git.cwd, path));
    const ownCommit = await inner.line(["rev-list", "-1", "HEAD", "--branches", "--not", "--remotes", "--tags"]);
    if (ownCommit || (await statusOf(inner, ["--untracked-files=normal"])).length > 0) edited.push(path);
  }
  return edited;
}
