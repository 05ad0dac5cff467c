import pMap from "p-map";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { hasLiveDrainer } from "../../landing/drainer.js";
import type { Answer, JournalEntry, PathHolders, QueueSummary, Status } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { describeRegion } from "../../scope/describe.js";
import { overlap, subtract } from "../../scope/overlap.js";
import { hasSymbols } from "../../symbols/languages.js";
import { openCards } from "../cards/cards.js";
import { readRegions } from "../claims/scopes.js";
import { withMovedTargets } from "../proposals/review/result.js";
import { findTask } from "../tasks/find.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { journalEntry, summarize, totalsOf } from "../tasks/summary.js";

const recentTasks = 10;

async function queuesOf({ store }: Repo, open: Task[]): Promise<QueueSummary[]> {
  const queued = open.filter(({ phase }) => phase === "landing").sort((a, b) => a.ticket - b.ticket);
  return Promise.all(
    [...new Set(queued.map(({ target }) => target))].map(async (target) => {
      const queue = await store.queue(target);
      const tasks = queued.filter((task) => task.target === target).map(({ id }) => id);
      return {
        target,
        tasks,
        batch: queue.batch.filter((id) => tasks.includes(id)),
        check: queue.check?.name,
        draining: await hasLiveDrainer(store, queue),
      };
    }),
  );
}

/** Lists the open tasks, oldest first, and then the most recently ended tasks. */
export async function status(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { all?: boolean },
): Promise<Status> {
  const { store } = ctx.repo;
  const known = await store.openTasks();
  const open = ((await pollPullRequests(ctx, known)) ? await store.openTasks() : known).sort(
    (a, b) => a.createdAt - b.createdAt,
  );
  const ended = await store.endedTasks(request.all ? Number.MAX_SAFE_INTEGER : recentTasks);
  const presences = await presencesOf(ctx, ended, "list");
  // Limit the concurrency: a query that waits for the connection is woken by every query before it.
  const tasks = await pMap([...open, ...ended], (task) => summarizeWith(store, task, presences.get(task.id)), {
    concurrency: 4,
  });
  const message =
    tasks.length > 0 ? "" : `No tasks yet. Start one with: ambit run "What to do" -w 'src/**' -- my-agent`;
  return {
    outcome: "ok",
    message,
    tasks: await withMovedTargets(ctx, open, tasks),
    queues: await queuesOf(ctx.repo, open),
    cards: await openCards(ctx),
    totals: await totalsOf(store),
  };
}

export async function who(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { paths: string[] },
): Promise<Answer<{ paths: PathHolders[] }>> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const claims = (await store.openTasks())
    .filter(({ claim }) => claim === "live" || claim === "waiting")
    .sort((a, b) => a.ticket - b.ticket);
  const paths: PathHolders[] = [];
  for (const region of await readRegions(ctx, "HEAD", request.paths)) {
    const holders: PathHolders["holders"] = [];
    for (const task of claims) {
      const met = task.scope
        .map((entry) => ({ mode: entry.mode, path: overlap(entry, region, rules) }))
        .find(({ path }) => path !== undefined);
      if (met) holders.push({ task: await summarize(store, task), mode: met.mode, path: met.path as string });
    }
    const open = !subtract(region, rules.open, rules) && overlap(region, region, rules) === undefined;
    const isSource = region.kind === "literal" && hasSymbols(region.pattern);
    const symbols = isSource
      ? await (await import("../claims/symbols.js")).symbolHolders(ctx, "HEAD", region.pattern, claims)
      : undefined;
    paths.push({ path: describeRegion(region), open, holders, symbols });
  }
  return { outcome: "ok", message: "", paths };
}

export async function log(
  ctx: Context<"repo" | "caller">,
  request: { task?: string; limit?: number },
): Promise<Answer<{ events: JournalEntry[] }>> {
  const subject = request.task === undefined ? undefined : (await findTask(ctx, request.task)).id;
  const events = (await ctx.repo.store.eventsAsStored({ subject, last: request.limit ?? 200 })).map(journalEntry);
  return { outcome: "ok", events, message: events.length > 0 ? "" : "Nothing has happened yet." };
}
