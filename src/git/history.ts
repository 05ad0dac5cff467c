import type { Git } from "./git.js";

export const taskTrailer = "Ambit-Task";

export interface LoggedCommit {
  commit: string;
  author: string;
  /** ISO 8601. */
  date: string;
  subject: string;
  /** The task id in the commit's `Ambit-Task` trailer. */
  task?: string;
}

/** Lists commits, newest first. `paths` are plain paths, not patterns. */
export async function logCommits(git: Git, range: string, paths: string[], limit: number): Promise<LoggedCommit[]> {
  const format = `--format=%H%n%an%n%aI%n%s%n%(trailers:key=${taskTrailer},valueonly)`;
  const records = await git.records([
    "--literal-pathspecs",
    "log",
    "-z",
    "--no-show-signature",
    `-${limit}`,
    format,
    range,
    "--",
    ...paths,
  ]);
  return records.map((record) => {
    const [commit = "", author = "", date = "", subject = "", ...trailers] = record.split("\n");
    return { commit, author, date, subject, task: trailers.filter(Boolean).at(-1) };
  });
}
