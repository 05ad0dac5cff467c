import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../base/errors.js";
import { listFolder, readText, statOf } from "../base/files.js";
import { Git, splitNul } from "./git.js";
import { noteHooks } from "./hooks.js";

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
  const settings = parseSettings(config.stdout);
  noteHooks(settings.keys());
  return { top, gitDir, commonDir, prefix: prefix.replace(/\/$/, ""), settings };
}

/** Reads the names of the config's hooks again, for a process that may have run since before one was added. */
export function rereadHooks(git: Git): void {
  noteHooks(splitNul(git.outputNow(["config", "--name-only", "-z", "--get-regexp", String.raw`^hook\.`])));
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

/** With this format, the file HEAD is only a placeholder, and no ref has a file. Only git can read them. */
export function usesReftable(gitDir: string): boolean {
  return statOf(join(gitDir, "reftable")) !== undefined;
}

/** What a worktree's HEAD holds: the full name of a branch, or a commit. With the default format, no process is started. */
export function readHead(gitDir: string): string | undefined {
  const ask = (args: string[]) => new Git(gitDir, gitDir).outputNow(args);
  const head = usesReftable(gitDir)
    ? ask(["symbolic-ref", "-q", "HEAD"]) || ask(["rev-parse", "-q", "--verify", "HEAD"])
    : readText(join(gitDir, "HEAD"));
  // `trimEnd` would also remove non-ASCII spaces, which git allows in a branch name.
  return head?.replace(/^ref: |[ \t\r\n]+$/g, "");
}

/** The branch that a worktree has checked out. */
export async function branchOf({ gitDir }: Worktree): Promise<string | undefined> {
  const head = usesReftable(gitDir)
    ? (await new Git(gitDir, gitDir).run(["symbolic-ref", "-q", "HEAD"], { exits: [0, 1, 128] })).stdout.slice(0, -1)
    : readHead(gitDir);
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
  const found = Object.entries(operations).find(([marker]) => statOf(join(gitDir, marker)))?.[1];
  if (found || !usesReftable(gitDir)) return found;
  // These two are refs, while MERGE_HEAD is a file in every format.
  const markers = ["CHERRY_PICK_HEAD", "REVERT_HEAD"] as const;
  const isSet = (marker: string) => new Git(gitDir, gitDir).outputNow(["show-ref", "--verify", marker]) !== "";
  const marker = markers.find(isSet);
  return marker && operations[marker];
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
