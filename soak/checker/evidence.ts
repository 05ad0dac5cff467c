import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { committers, linesOf, type Records, recorded } from "../records.js";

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
  /** Whether a user made it, perhaps by rebasing a task's commit. */
  isUsers: boolean;
  /** From the trailer. */
  task?: string;
  /** The paths that it changes. A change inside a function is `path#symbol`. */
  places: string[];
  /** Lines that only moved, as in a rename, are in neither list. */
  added: string[];
  removed: string[];
}

export function git(cwd: string, args: string[], input?: string): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_OPTIONAL_LOCKS: "0" };
  return execFileSync("git", args, { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" });
}

export function lines(text: string): string[] {
  return text.split("\n").filter(Boolean);
}

/** Reads a patch with no context lines. Git heads each hunk with the function that it is in. */
function changesIn(patch: string): Pick<Commit, "places" | "added" | "removed"> {
  const places = new Set<string>();
  const counts = new Map<string, number>();
  for (const file of patch.split(/^diff --git a\//m).slice(1)) {
    const path = file.slice(0, file.indexOf(" "));
    const hunks = file.split(/^@@ .*? @@/m).slice(1);
    if (hunks.length === 0) places.add(path);
    for (const hunk of hunks) {
      const [heading = "", ...body] = hunk.split("\n");
      const symbol = /^ function (\w+)/.exec(heading)?.[1];
      const isInside = symbol && !body.some((line) => line.includes("`"));
      places.add(isInside ? `${path}#${symbol}` : path);
      for (const line of body.filter((line) => /^[+-]/.test(line)))
        counts.set(line.slice(1), (counts.get(line.slice(1)) ?? 0) + (line[0] === "+" ? 1 : -1));
    }
  }
  const having = (sign: number) => [...counts].flatMap(([line, count]) => (Math.sign(count) === sign ? line : []));
  return { places: [...places], added: having(1), removed: having(-1) };
}

function commitsOf(repository: string, tips: string[]): Map<string, Commit> {
  const format = "--format=%x00%H%x01%T%x01%P%x01%cn%x01%(trailers:key=Ambit-Task,valueonly,separator=%x20)%x01";
  // Without this, git would head a hunk with any line that begins with a letter.
  const headings = ["-c", "diff.default.xfuncname=^function .*"];
  const log = git(repository, [...headings, "log", format, "-U0", "--no-renames", "--stdin"], tips.join("\n"));
  const commits = log
    .split("\0")
    .slice(1)
    .map((entry): Commit => {
      const [id = "", tree = "", parents = "", committer, task, patch = ""] = entry.split("\x01");
      return {
        id,
        tree,
        parents: parents.split(" ").filter(Boolean),
        isUsers: committer === committers.user,
        task: task || undefined,
        ...changesIn(patch),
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
    readings: recorded(folder, "readings"),
    agents: linesOf(folder, "agents").map((line) => {
      const [task = "", did = "", what = "", job = ""] = line.split(" ");
      return { task, did, what, job };
    }),
    /** For each start of an agent: that agent, and then the others that were alive. */
    together: linesOf(folder, "together").map((line) =>
      line.split(" ").map((name) => {
        const [task = "", pid = ""] = name.split(":");
        return { task, pid };
      }),
    ),
    lingering: recorded(folder, "lingering"),
    checks: new Set(linesOf(folder, "checks")),
    commands: recorded(folder, "commands"),
    jobs: recorded(folder, "jobs"),
    user: recorded(folder, "user"),
    states: recorded(folder, "clones"),
    chaos: recorded(folder, "chaos"),
  };
}

export type Evidence = ReturnType<typeof gather>;

/** The commits that Ambit made for tasks. */
export function landings({ commits }: Evidence): (Commit & { task: string })[] {
  return [...commits.values()].flatMap(({ task, ...commit }) => (task && !commit.isUsers ? { ...commit, task } : []));
}

/** A plan's reply holds one reply for each task. Those that it skipped only point to another's. */
export function eachTaskOf(command: Records["commands"]): Records["commands"][] {
  const { results } = command.reply ?? {};
  if (!results) return [command];
  const code = (outcome: string) => (outcome === "landed" ? 0 : command.code);
  return results.flatMap((reply) => (reply.skipped ? [] : { ...command, reply, code: code(reply.outcome) }));
}

/** How many times agents followed these habits to the end. */
export function habits({ agents }: Evidence, ...names: string[]): number {
  return agents.filter(({ did, what }) => did === "habit" && names.includes(what)).length;
}

/** The checker's result for one rule. */
export interface Finding {
  /** How many cases of each kind were checked. If a kind has none, the run proves nothing about it, and fails. */
  cases: Record<string, number>;
  violations: string[];
}
