import { basename } from "node:path";
import pMap from "p-map";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Board, Claim, Claims } from "../../model/board.js";
import { Line } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { scopeEntries } from "../tasks/summary.js";
import { status } from "./status.js";

const maxWaits = 5;
const maxFolders = 200;

export async function board(ctx: Context<"repo" | "settings" | "caller" | "output">): Promise<Board> {
  // Read the sequence number first, so that an event stream that resumes from it misses nothing.
  const seq = await ctx.repo.store.lastSeq();
  const { tasks, queues, cards, totals } = await status(ctx, {});
  const proposed = tasks.filter(({ phase }) => phase === "proposed");
  const stored = await pMap(proposed, ({ id }) => ctx.repo.store.task(id), { concurrency: 4 });
  const reviews = stored.filter(awaitsReview);
  const returned = stored
    .filter(({ verdict }) => verdict && verdict.kind !== "withdrawn" && verdict.kind !== "awaits-parent")
    .map(({ id }) => id);
  const decisions = cards.filter(({ state }) => state === "blocked").length + reviews.length;
  const repository = basename(ctx.repo.checkout);
  return { outcome: "ok", message: "", repository, seq, tasks, queues, totals, decisions, returned };
}

function claimOf(task: Task, line: Line): Claim {
  const { id, target, scope } = task;
  const state = task.claim === "live" ? "live" : "waiting";
  const found = state === "live" ? [] : line.placeOf(task).blockers;
  const waitsFor = found.slice(0, maxWaits).map(({ task, path }) => ({ task: task.id, path }));
  return { task: id, target, state, scope: scopeEntries(scope), waitsFor };
}

async function treeAround({ git }: Repo, claims: Claim[]): Promise<string[]> {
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

/** Who holds what, and who waits for whom. */
export async function listClaims(ctx: Context<"repo" | "settings">): Promise<Claims> {
  const open = await ctx.repo.store.openTasks();
  const line = new Line(open, ctx.settings.rules);
  const claims = open
    .filter(({ claim }) => claim === "live" || claim === "waiting")
    .sort((a, b) => a.ticket - b.ticket)
    .map((task) => claimOf(task, line));
  return { outcome: "ok", message: "", claims, tree: await treeAround(ctx.repo, claims) };
}
