import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { linesOf, recorded } from "../records.js";

// The checker imports nothing of Ambit's. It knows the journal's stored shapes, git, and the soak's own records.

export interface Event {
  seq: number;
  at: number;
  actor: { kind: string };
  subject: string;
  type: string;
  // biome-ignore lint/suspicious/noExplicitAny: the checker must not depend on Ambit's own types.
  data: any;
}

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  subject: string;
  /** From the trailer. */
  task?: string;
  paths: string[];
}

export function git(cwd: string, args: string[], input?: string): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_OPTIONAL_LOCKS: "0" };
  return execFileSync("git", args, { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" });
}

export function lines(text: string): string[] {
  return text.split("\n").filter(Boolean);
}

function commitsOf(repository: string, tips: string[]): Map<string, Commit> {
  const format = "--format=%x00%H%x01%T%x01%P%x01%s%x01%(trailers:key=Ambit-Task,valueonly,separator=%x20)%x01";
  const log = git(repository, ["log", format, "--name-only", "--no-renames", "--stdin"], tips.join("\n"));
  const commits = log
    .split("\0")
    .slice(1)
    .map((entry): Commit => {
      const [id = "", tree = "", parents = "", subject = "", task, paths = ""] = entry.split("\x01");
      return {
        id,
        tree,
        parents: parents.split(" ").filter(Boolean),
        subject,
        task: task || undefined,
        paths: lines(paths),
      };
    });
  return new Map(commits.map((commit) => [commit.id, commit]));
}

export function gather(folder: string) {
  const machines = join(folder, "machines");
  const clones = readdirSync(machines).map((name) => join(machines, name, "projects", "soak", "app"));
  const remote = join(folder, "remote.git");
  const target = existsSync(remote) ? remote : (clones[0] as string);
  /** Every commit that the target has pointed to, oldest first. */
  const positions = lines(git(target, ["reflog", "show", "--format=%H", "refs/heads/main"])).reverse();
  return {
    folder,
    clones,
    target,
    positions,
    commits: commitsOf(target, positions),
    journal: linesOf(folder, "journal").map((line): Event => JSON.parse(line)),
    agents: linesOf(folder, "agents").map((line) => {
      const [task = "", did = "", what = "", job = ""] = line.split(" ");
      return { task, did, what, job };
    }),
    checks: new Set(linesOf(folder, "checks")),
    commands: recorded(folder, "commands"),
    jobs: recorded(folder, "jobs"),
    user: recorded(folder, "user"),
    states: recorded(folder, "clones"),
    chaos: recorded(folder, "chaos"),
  };
}

export type Evidence = ReturnType<typeof gather>;

/** The checker's result for one promise. */
export interface Finding {
  /** How many cases were checked. With none, the run proves nothing and fails. `examined` describes them. */
  cases: number;
  examined: string;
  violations: string[];
}
