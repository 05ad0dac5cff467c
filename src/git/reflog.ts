import { join } from "node:path";
import { readText, statOf } from "../base/files.js";
import type { Git } from "./git.js";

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
      .map(([, id = "", time, action = ""]) => ({ id, time: Number(time), action }))
      .filter(({ id }) => !/^0+$/.test(id));
  if (!statOf(join(gitDir, "reftable")))
    return entries(readText(join(gitDir, "logs", ref)) ?? "", /^\w+ (\w+) [^\t\n]*> (\d+) \S+\t?([^\n]*)/gm);
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--"];
  return entries(await git.line(args, { exits: [0, 128] }), /^(\w+) \S*@\{(\d+)\} ?([^\n]*)/gm).reverse();
}
