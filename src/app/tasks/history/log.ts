import type { Git } from "../../../git/git.js";
import { taskTrailer } from "../../../git/history.js";

export interface LogEntry {
  commit: string;
  /** The tasks that the message names in trailers. A squashed commit may name several, anywhere in its message. */
  tasks: string[];
  /** The commits that `git revert` says this one reverts. */
  reverts: string[];
}

const trailer = new RegExp(String.raw`^[ \t]*${taskTrailer}: (\S+)`, "gm");
const revertLine = /^[ \t]*This reverts commit ([0-9a-f]{40,64})\b/gm;

/** Lists commits, newest first. `paths` are plain paths, not patterns. */
export async function readLog(git: Git, args: string[], paths: string[] = []): Promise<LogEntry[]> {
  const flags = ["-z", "--no-show-signature", "--no-follow", "--date-order", "--format=%H%n%B"];
  const records = await git.records(["--literal-pathspecs", "log", ...flags, ...args, "--", ...paths]);
  return records.map((record) => {
    const found = (pattern: RegExp) => [...new Set([...record.matchAll(pattern)].map(([, id = ""]) => id))];
    return { commit: record.slice(0, record.indexOf("\n")), tasks: found(trailer), reverts: found(revertLine) };
  });
}
