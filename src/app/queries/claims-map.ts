import { attempt } from "../../base/attempt.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Claim, Claims } from "../../model/board.js";
import { blockingPath } from "../../model/grants.js";
import { Line } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { mayMeet } from "../../scope/match.js";
import { overlap } from "../../scope/overlap.js";
import { fileRegion, parseRegions } from "../../scope/parse.js";
import type { PathRules, Region } from "../../scope/region.js";
import { scopeEntries } from "../tasks/summary.js";

const maxWaits = 5;
const maxFolders = 200;

function claimOf(task: Task, line: Line, rules: PathRules): Claim {
  const { id, target, scope } = task;
  const state = task.claim === "live" ? "live" : "waiting";
  const found = state === "live" ? [] : line.placeOf(task).blockers;
  const waitsFor = found.slice(0, maxWaits).map(({ task: holder, path }) => ({
    task: holder.id,
    path,
    entries: scope.flatMap((entry, index) => (blockingPath(holder.scope, [entry], rules) === undefined ? [] : index)),
  }));
  return { task: id, target, state, scope: scopeEntries(scope), waitsFor };
}

async function treeAround({ git }: Repo, claims: Task[]): Promise<string[]> {
  const folders = claims
    .flatMap(({ scope }) => scope)
    .flatMap(({ pattern }) => {
      const names = pattern.split("/").slice(0, -1);
      return names.map((_, depth) => `${names.slice(0, depth + 1).join("/")}/`);
    });
  const wanted = [...new Set(folders)].sort().slice(0, maxFolders);
  // A repository with no commit has no tree.
  const records = await git.records(["--literal-pathspecs", "ls-tree", "-t", "-z", "HEAD", "--", ".", ...wanted], {
    exits: [0, 128],
  });
  return records.map((record) => record.slice(record.indexOf("\t") + 1) + (record.startsWith("040000") ? "/" : ""));
}

/** The region of a file, or of a folder whose path ends in a slash. */
export function regionAt(path: string): Region {
  if (!path.endsWith("/")) return fileRegion(path);
  const folder = path.slice(0, -1);
  return parseRegions([folder], { root: "/", cwd: "" }, new Map([[folder, "directory"]]))[0] as Region;
}

/** The entries that cover a path, by the same test as `ambit who`. */
export function entriesAt({ scope }: Task, regions: [Region], rules: PathRules): number[] {
  if (!mayMeet(scope, regions)) return [];
  return scope.flatMap((entry, index) => (overlap(entry, regions[0], rules) === undefined ? [] : index));
}

function coversOf(tree: string[], claims: Task[], rules: PathRules): Claims["covers"] {
  const named = claims.flatMap(({ scope }) => scope.filter(({ kind }) => kind === "literal").map((it) => it.pattern));
  const listed = new Set(tree.map((path) => path.replace(/[^/]*\/?$/, "")));
  return [...new Set([...tree, ...named])]
    .filter((path) => !listed.has(path))
    .flatMap((path) => {
      const region = attempt((): [Region] => [regionAt(path)]);
      if (!region) return [];
      return claims.flatMap((task) =>
        entriesAt(task, region, rules)
          .slice(0, 1)
          .map((entry) => ({ path, task: task.id, entry })),
      );
    });
}

/** Who holds what, and who waits for whom. */
export async function listClaims(ctx: Context<"repo" | "settings">): Promise<Claims> {
  const { rules } = ctx.settings;
  const open = await ctx.repo.store.openTasks();
  const line = new Line(open, rules);
  const tasks = open.filter(({ claim }) => claim === "live" || claim === "waiting").sort((a, b) => a.ticket - b.ticket);
  const tree = await treeAround(ctx.repo, tasks);
  const claims = tasks.map((task) => claimOf(task, line, rules));
  return { outcome: "ok", message: "", claims, tree, covers: coversOf(tree, tasks, rules) };
}
