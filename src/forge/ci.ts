// What a forge's CI says of a commit, in one form for commit statuses and check runs.

/** `no-verdict`: it has ended, but was skipped or cancelled, or has another result that says nothing of the code. */
export type StatusState = "pending" | "passed" | "failed" | "no-verdict";

export interface Status {
  /** Another run, or another result of this run, has another id. */
  id: string;
  name: string;
  /** Shorter names by which `ambit.toml` may ask for it. */
  aliases?: string[];
  state: StatusState;
  /** The forge's own word for the state. */
  word: string;
  description: string;
  url?: string;
  /** The GitHub App that reported it, if the forge says. */
  app?: number;
  /** Fetches whatever more the forge has: a summary, annotations, or the log. */
  details?(): Promise<string[]>;
}

/** A status that must pass. */
export interface Wanted {
  name: string;
  /** Whether `*` and `?` in the name are wildcards. */
  isPattern?: boolean;
  /** The only GitHub App that may report it. */
  app?: number;
}

export interface Ci {
  /** The latest result of each job on a commit. Where two have one name, the older comes first. */
  statuses(commit: string): Promise<Status[]>;
  /** The statuses that the protection of a branch requires, under the names that they have after a push. */
  requiredStatuses(branch: string): Promise<Wanted[]>;
}

export function stateOf(word: string): StatusState {
  if (word === "success") return "passed";
  if (word === "pending") return "pending";
  return ["failure", "error", "timed_out"].includes(word) ? "failed" : "no-verdict";
}

const maxLogLength = 2 ** 20;

/** The end of a job's log, without the time that begins each line. */
export function tidyLog(log: string): string {
  return log.slice(-maxLogLength).replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, "");
}
