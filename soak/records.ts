import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

// The records that the soak writes while it runs, one JSON object per line. agent.sh and check.sh write plain lines.

/** Users and agents run git under these names, so that commits and reflogs show who acted. Ambit uses neither. */
export const committers = { user: "Soak user", agent: "Soak agent" };

/** What `--json` printed. The soak reads it as any caller would, with none of Ambit's types. */
export interface Reply {
  outcome: string;
  message?: string;
  task?: TaskReply;
  tasks?: TaskReply[];
  options?: { name: string; command: string }[];
  error?: { code: string; message: string; hints: string[] };
  blockers?: { task: TaskReply; path: string }[];
  undeclared?: string[];
  outside?: string[];
  paths?: string[];
  diff?: string;
  /** Of a plan. */
  results?: (Reply & { name: string; skipped?: boolean })[];
  checks?: { name: string; status: string }[];
  reconciliation?: { workspace: string; conflicts: { path: string }[] };
  card?: { id: string; kind: string; task?: string; notes: string[] };
  cards?: NonNullable<Reply["card"]>[];
}

export interface TaskReply {
  id: string;
  intent: string;
  phase: string;
  holder: string;
  workspace: string | null;
  state?: string;
  parents?: string[];
}

/** Where a user's edit belongs: on the target, in no commit, in a stash, on a branch, or in a commit that is rewritten. */
export type Fate = "user" | "private" | "stashed" | "topic" | "draft";

export interface Records {
  /** One Ambit process. */
  commands: {
    job?: string;
    args: string[];
    pid: number;
    at: number;
    ms: number;
    code: number | null;
    signal: string | null;
    /** What `Chaos` did to the process. */
    disruptions: string[];
    reply?: Reply;
    stderr?: string;
  };
  jobs: {
    job: string;
    manner: string;
    task?: string;
    /** `stuck`: the commands that Ambit offered never finished the task. */
    end: "landed" | "released" | "stuck";
    /** The job that it comes after. */
    after?: string;
    /** The task that it comes after, in the background. */
    afterTask?: string;
  };
  /** A supervisor that was still there after the last task had ended. */
  lingering: { pid: number };
  /** What a person was shown of a task before they answered, and whether its work was then changed behind their back. */
  readings: { task: string; lines: string[]; undeclared: string[] } | { task: string; changed: "review" | "violation" };
  user:
    | { did: "edit"; clone: string; path: string; line: string; fate: Fate }
    | { did: "miss"; clone: string; path: string; line: string }
    | { did: "commit" | "amend" | "rebase" }
    | { did: "switch"; branch: string }
    | { did: "drop-stash"; line: string }
    /** The user has left one of their own branches at this commit. */
    | { did: "branch"; clone: string; branch: string; commit: string };
  chaos: { disruption: string; at: number };
  /** The state of each clone before the first task and after the last command. */
  clones: { clone: string; when: "before" | "after"; config: string; status: string };
}

export function record<Name extends keyof Records>(folder: string, name: Name, entry: Records[Name]): void {
  appendFileSync(join(folder, "records", name), `${JSON.stringify(entry)}\n`);
}

export function linesOf(folder: string, name: string): string[] {
  const file = join(folder, "records", name);
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
}

export function recorded<Name extends keyof Records>(folder: string, name: Name): Records[Name][] {
  return linesOf(folder, name).map((line) => JSON.parse(line));
}
