import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../base/errors.js";
import { listFolder, readText, statOf } from "../base/files.js";
import { Git, splitNul } from "./git.js";

/** Where a command was started. */
export interface Location {
  /** The root of the work tree. */
  top: string;
  /** The current directory, relative to `top`. */
  prefix: string;
  gitDir: string;
  commonDir: string;
  /** Git's config. Sections and names are in lower case. */
  settings: Map<string, string>;
}

export function parseSettings(listing: string): Map<string, string> {
  return new Map(
    splitNul(listing).map((record) => {
      const end = record.indexOf("\n");
      return end < 0 ? [record, "true"] : [record.slice(0, end), record.slice(end + 1)];
    }),
  );
}

export function isOn(settings: Map<string, string>, key: string): boolean {
  return /^(true|yes|on|[-+]?(0*[1-9]\d*|0x0*[1-9a-f][\da-f]*)[kmg]?)$/i.test(settings.get(key) ?? "");
}

export async function locate(cwd: string): Promise<Location> {
  const git = new Git(cwd);
  const where = ["rev-parse", "--path-format=absolute"];
  const flags = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
  const [found, config] = await Promise.all([
    git.run([...where, ...flags], { exits: [0, 128] }),
    git.run(["config", "--list", "-z"], { exits: [0, 128] }),
  ]);
  if (found.code !== 0) throw notARepository(cwd, found.stderr.trim());
  if (found.stdout.startsWith("--"))
    throw new UserError("old-git", "This git is too old.", ["Install git 2.39 or later."]);
  let values = found.stdout.split("\n").slice(0, -1);
  // A folder's name contains a line break. rev-parse has no -z, so ask for each value separately.
  if (values.length > flags.length)
    values = await Promise.all(flags.map(async (it) => (await git.run([...where, it])).stdout.slice(0, -1)));
  const [top = "", gitDir = "", commonDir = "", prefix = ""] = values;
  return { top, gitDir, commonDir, prefix: prefix.replace(/\/$/, ""), settings: parseSettings(config.stdout) };
}

function notARepository(cwd: string, reason: string): UserError {
  if (/not a git repository: .*worktrees/.test(reason)) {
    return new UserError("not-a-repository", "The repository that this worktree belongs to has moved.", [
      "Run `ambit status` in the project's new folder. That repairs its workspaces.",
    ]);
  }
  const message = /not a git repository/.test(reason)
    ? `${cwd} is not in a git repository.`
    : `Git cannot work in ${cwd}: ${reason}`;
  return new UserError("not-a-repository", message, [
    "Change to your project's folder, or start a repository with: git init",
  ]);
}

export interface Worktree {
  path: string;
  gitDir: string;
}

/** Lists linked worktrees from git's files, because `git worktree list` fails while another process is adding one. */
export function linkedWorktrees(commonDir: string): Worktree[] {
  return listFolder(join(commonDir, "worktrees")).flatMap((name) => {
    const gitDir = join(commonDir, "worktrees", name);
    const link = readText(join(gitDir, "gitdir"))?.trimEnd();
    return link ? [{ path: dirname(resolve(gitDir, link)), gitDir }] : [];
  });
}

export function mainWorktree({ top, gitDir, commonDir, settings }: Location): Worktree | undefined {
  if (gitDir === commonDir) return { path: top, gitDir };
  const configured = settings.get("core.worktree");
  if (configured) return { path: resolve(commonDir, configured), gitDir: commonDir };
  if (isOn(settings, "core.bare") || basename(commonDir) !== ".git") return undefined;
  return { path: dirname(commonDir), gitDir: commonDir };
}

/** The branch that a worktree has checked out. */
export async function branchOf({ path, gitDir }: Worktree): Promise<string | undefined> {
  // `trimEnd` would also remove non-ASCII spaces, which git allows in a branch name.
  let head = readText(join(gitDir, "HEAD"))?.replace(/^ref: |[ \t\r\n]+$/g, "");
  // With the reftable format the file is only a placeholder.
  if (head === "refs/heads/.invalid")
    head = await new Git(path).line(["symbolic-ref", "-q", "HEAD"], { exits: [0, 1] });
  return head?.startsWith("refs/heads/") ? head.slice("refs/heads/".length) : undefined;
}

const operations = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  sequencer: "cherry-pick",
  BISECT_LOG: "bisect",
};

/** The git operation that is in progress in a worktree, such as a rebase or a merge. */
export function unfinishedOperation(gitDir: string): string | undefined {
  return Object.entries(operations).find(([marker]) => statOf(join(gitDir, marker)))?.[1];
}

/** Reads one of the state files of a rebase that is in progress. */
export function readRebaseState(gitDir: string, name: "head-name" | "orig-head"): string | undefined {
  return (readText(join(gitDir, "rebase-merge", name)) ?? readText(join(gitDir, "rebase-apply", name)))?.replace(
    /\n$/,
    "",
  );
}

export async function requireIdentity(git: Git, settings: Map<string, string>): Promise<void> {
  if (settings.get("user.name") && settings.get("user.email")) return;
  const { code } = await git.run(["var", "GIT_COMMITTER_IDENT"], { exits: [0, 128] });
  if (code === 0) return;
  throw new UserError(
    "no-identity",
    "Git does not know who you are (no identity), so Ambit could not commit the work.",
    ['git config --global user.name "Your Name"', "git config --global user.email you@example.com"],
  );
}
