// Finds the `ambit.toml` that gates a branch. It belongs to that branch, whatever the caller has checked out.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../base/errors.js";
import { readText, statOf } from "../base/files.js";
import { configFile } from "../config/config.js";
import { Git } from "../git/git.js";
import { lookUp } from "../git/objects.js";
import { branchOf, linkedWorktrees, mainWorktree, type Worktree } from "../git/repository.js";
import type { Repo } from "./repo.js";
import { slotAt } from "./slots.js";

export interface ConfigSource {
  text: string;
  /** For people: the file's path, or git's name for it, such as `main:ambit.toml`. */
  name: string;
  /** The commit that tells which of its patterns name folders. */
  commit: string;
  /** The checkout that has the file, unless it was read from a commit. */
  checkout?: string;
  stashed?: boolean;
}

/** A file that is there but unreadable, such as a broken link, must not pass for a project without checks. */
function readConfigFile(checkout: string): string | undefined {
  const file = join(checkout, configFile);
  if (!statOf(file)) return undefined;
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new UserError("bad-config", `${configFile} cannot be read: ${messageOf(error)}`, [
      "Make it a file that you may read, or remove it.",
    ]);
  }
}

function inCheckout(checkout: string, commit: string): ConfigSource | undefined {
  const text = readConfigFile(checkout);
  return text === undefined ? undefined : { text, name: join(checkout, configFile), commit, checkout };
}

async function readAt({ git, team }: Repo, commit: string): Promise<string | undefined> {
  const { stdout } = await git.run(["cat-file", "--batch", "--follow-symlinks"], {
    input: `${commit}:${configFile}\n`,
  });
  const [header = ""] = stdout.split("\n", 1);
  if (/^\w+ blob \d+$/.test(header)) return stdout.slice(header.length + 1, -1).replace(/^\uFEFF/, "");
  // In a team, a link that leads out of the repository is followed by each machine in its own checkout.
  if (header.endsWith(" missing") || team) return undefined;
  throw new UserError("bad-config", `${commit}:${configFile} is neither a file nor a link to one in that commit.`, [
    "Make it a file, or check that branch out.",
  ]);
}

const commitId = /^[0-9a-f]{40,}$/;

/** A commit never changes, so one call reads its file once. */
const readAlready = new WeakMap<Repo, Map<string, string | undefined>>();

/** The text of the file in a commit, which may be given as a ref. */
export async function configAt(repo: Repo, revision: string): Promise<string | undefined> {
  const loose = revision.startsWith("refs/") ? readText(join(repo.location.commonDir, revision))?.trim() : revision;
  if (!loose || !commitId.test(loose)) return readAt(repo, revision);
  const known = readAlready.get(repo) ?? new Map<string, string | undefined>();
  readAlready.set(repo, known);
  if (!known.has(loose)) known.set(loose, await readAt(repo, loose));
  return known.get(loose);
}

export async function inCommit(repo: Repo, commit: string, label: string): Promise<ConfigSource | undefined> {
  const text = await configAt(repo, commit);
  return text === undefined ? undefined : { text, name: `${label}:${configFile}`, commit };
}

/** The user's own worktrees, with the caller's first. Ambit's are left out, so that no task can choose its gate. */
function checkouts({ location, checkout }: Repo): Worktree[] {
  const linked = linkedWorktrees(location.commonDir).filter((worktree) => !slotAt(worktree));
  return [mainWorktree(location) ?? [], linked]
    .flat()
    .sort((a, b) => Number(b.path === checkout) - Number(a.path === checkout));
}

/** The branch that the caller's checkout is on. */
export async function checkedOutBranch(repo: Repo): Promise<string | undefined> {
  const own = checkouts(repo).find(({ path }) => path === repo.checkout);
  return own && branchOf(own);
}

/** A rebase detaches HEAD, so a checkout in the middle of one does not count. Its files are those of an older commit. */
export async function userCheckoutOf(repo: Repo, branch: string): Promise<Worktree | undefined> {
  for (const worktree of checkouts(repo)) {
    const isThere = statOf(join(worktree.path, ".git"));
    if (isThere && (await branchOf(worktree)) === branch) return worktree;
  }
  return undefined;
}

async function inCheckoutOf(repo: Repo, branch: string): Promise<ConfigSource | undefined> {
  const worktree = await userCheckoutOf(repo, branch);
  return worktree && inCheckout(worktree.path, `refs/heads/${branch}`);
}

async function untrackedInMain(repo: Repo, commit: string): Promise<ConfigSource | undefined> {
  const main = mainWorktree(repo.location)?.path;
  if (!main || main === repo.checkout || !statOf(join(main, configFile))) return undefined;
  const [committed] = await lookUp(new Git(main), [`HEAD:${configFile}`]);
  return committed ? undefined : inCheckout(main, commit);
}

/** `git stash -u` takes away a file that was never committed. The user did not mean to turn the checks off with it. */
async function inStash(repo: Repo, branch: string): Promise<ConfigSource | undefined> {
  const { commonDir } = repo.location;
  if (!statOf(join(commonDir, "logs", "refs", "stash")) && !statOf(join(commonDir, "reftable"))) return undefined;
  const entries = await repo.git.records(["log", "-g", "-z", "--format=%H %gd %s", "refs/stash", "--"], {
    exits: [0, 128],
  });
  for (const entry of entries) {
    const [, id, name = "", madeOn] = /^(\w+) (\S+) (?:WIP on|On) (\S+): /.exec(entry) ?? [];
    if (madeOn !== branch) continue;
    const places = [`${id}^3`, id, `${id}^1`].map((commit) => `${commit}:${configFile}`);
    const [untracked, staged, committed] = await lookUp(repo.git, places);
    if (!untracked && (!staged || committed)) continue;
    const found = await (untracked ? inCommit(repo, `${id}^3`, `${name}^3`) : inCommit(repo, id as string, name));
    return found && { ...found, commit: `refs/heads/${branch}`, stashed: true };
  }
  return undefined;
}

/** `tip` is the target's tip, where that may not be the local branch's. With no target, only files on disk are read. */
export async function findConfig(repo: Repo, target?: string, tip?: string): Promise<ConfigSource | undefined> {
  if (target === undefined) return inCheckout(repo.checkout, "HEAD") ?? untrackedInMain(repo, "HEAD");
  const local = `refs/heads/${target}`;
  return (
    (await inCheckoutOf(repo, target)) ??
    (tip ? await inCommit(repo, tip, target) : undefined) ??
    (await inCommit(repo, local, target)) ??
    inCheckout(repo.checkout, tip ?? local) ??
    (await untrackedInMain(repo, tip ?? local)) ??
    inStash(repo, target)
  );
}
