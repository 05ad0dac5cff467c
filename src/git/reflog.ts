import { rmSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../base/files.js";
import { Git } from "./git.js";
import { usesReftable } from "./repository.js";

export interface ReflogEntry {
  id: string;
  /** In seconds. */
  time: number;
  /** What git recorded, such as "commit (amend): Fix the tax". */
  action: string;
}

/**
 * The values that a ref has had, oldest first. `gitDir` is the folder that holds the ref. With git's default format for
 * refs, no process is started.
 */
export async function readReflog(git: Git, gitDir: string, ref: string): Promise<ReflogEntry[]> {
  const entries = (text: string, line: RegExp) =>
    [...text.matchAll(line)]
      .map(({ groups: { id = "", time, action = "" } = {} }) => ({ id, time: Number(time), action }))
      .filter(({ id }) => !/^0+$/.test(id));
  if (!usesReftable(gitDir))
    return entries(
      readText(join(gitDir, "logs", ref)) ?? "",
      /^\w+ (?<id>\w+) [^\t\n]*> (?<time>\d+) \S+\t?(?<action>[^\n]*)/gm,
    );
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--"];
  return entries(
    await git.line(args, { exits: [0, 128] }),
    /^(?<id>\w+) \S*@\{(?<time>\d+)\} ?(?<action>[^\n]*)/gm,
  ).reverse();
}

/** The value of a ref before the first entry of its reflog. Undefined if that entry created the ref. */
export async function valueBefore(git: Git, ref: string, log: ReflogEntry[]): Promise<string | undefined> {
  return (
    (await git.line(["rev-parse", "-q", "--verify", `${ref}@{${log.length}}`], { exits: [0, 1, 128] })) || undefined
  );
}

export async function emptyHeadLog(gitDir: string): Promise<void> {
  if (usesReftable(gitDir))
    await new Git(gitDir, gitDir).run(["reflog", "expire", "--expire=all", "HEAD"], { exits: [0, 255] });
  else rmSync(join(gitDir, "logs", "HEAD"), { force: true });
}

/** A file that git writes whenever a worktree's HEAD moves. */
export function headLogFile(gitDir: string): string {
  return usesReftable(gitDir) ? join(gitDir, "reftable", "tables.list") : join(gitDir, "logs", "HEAD");
}
