import pMap from "p-map";
import { atOneMoment } from "../../base/processes.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Answer, JournalEntry, PathHolders, QueueSummary, Status, TaskSummary } from "../../model/outcome.js";
import { runningChecks } from "../../model/queue.js";
import { lendsTo } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { describeRegion } from "../../scope/describe.js";
import { overlap, subtract } from "../../scope/overlap.js";
import { hasSymbolsOrKeys } from "../../symbols/languages.js";
import { openCards } from "../cards/cards.js";
import { readRegions } from "../claims/scopes.js";
import { withMovedTargets } from "../proposals/review/result.js";
import { findTask } from "../tasks/find.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { journalEntry, summarize, totalsOf } from "../tasks/summary.js";
import { queueActivity, withActivity } from "./now/activity.js";
import { type Scene, sceneOf } from "./now/scene.js";

const recentTasks = 10;

function queuesOf(repo: Repo, { queues, draining }: Scene): QueueSummary[] {
  return queues.map((queue) => {
    const { target, tasks, batch } = queue;
    const checks = runningChecks(queue);
    const isDraining = draining.includes(target);
    return {
      target,
      tasks,
      batch: batch.filter((id) => tasks.includes(id)),
      check: checks[0]?.name,
      running: queue.jobs?.map(({ name, tasks = [] }) => ({ check: name, tasks })),
      draining: isDraining,
      activity: isDraining ? queueActivity(repo, queue) : undefined,
    };
  });
}

type Looking = Context<"repo" | "settings" | "caller" | "output">;

/** One reading of the journal. */
interface StatusReading {
  /** The status with what each task is doing at this moment. It reads only small files. */
  now(): Status;
  ended: { key: string; tasks: TaskSummary[] };
}

/** While the same tasks have ended, their summaries are taken from `earlier`, because making them runs git. */
export async function readStatus(
  ctx: Looking,
  request: { all?: boolean },
  earlier?: StatusReading,
): Promise<StatusReading> {
  const { repo } = ctx;
  const { store } = repo;
  const known = await store.openTasks();
  const open = ((await pollPullRequests(ctx, known)) ? await store.openTasks() : known).sort(
    (a, b) => a.createdAt - b.createdAt,
  );
  const scene = await sceneOf(ctx, open);
  // A task may end between the two queries.
  const past = (await store.endedTasks(request.all ? Number.MAX_SAFE_INTEGER : recentTasks)).filter(
    ({ id }) => !open.some((task) => task.id === id),
  );
  // Limit the concurrency: a query that waits for the connection is woken by every query before it.
  const limit = { concurrency: 4 };
  const summarizePast = async () => {
    const presences = await presencesOf(ctx, past, "list");
    return pMap(past, (task) => summarizeWith(store, task, presences.get(task.id)), limit);
  };
  const key = past.map(({ id, updatedAt }) => `${id} ${updatedAt}`).join();
  const ended = earlier?.ended.key === key ? earlier.ended : { key, tasks: await summarizePast() };
  const summaries = await withMovedTargets(ctx, open, await pMap(open, (task) => summarize(store, task), limit));
  const [cards, totals] = [await openCards(ctx), await totalsOf(store)];
  const message =
    open.length + past.length > 0 ? "" : `No tasks yet. Start one with: ambit run "What to do" -w 'src/**' -- my-agent`;
  const now = (): Status => {
    const tasks = atOneMoment(() =>
      summaries.map((summary, index) => withActivity(repo, summary, open[index] as Task, scene)),
    );
    return { outcome: "ok", message, tasks: [...tasks, ...ended.tasks], queues: queuesOf(repo, scene), cards, totals };
  };
  return { now, ended };
}

/** Lists the open tasks, oldest first, and then the most recently ended tasks. */
export async function status(ctx: Looking, request: { all?: boolean }): Promise<Status> {
  return (await readStatus(ctx, request)).now();
}

export async function who(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { paths: string[] },
): Promise<Answer<{ paths: PathHolders[] }>> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const tasks = (await store.openTasks()).sort((a, b) => a.ticket - b.ticket);
  const claims = tasks.filter(({ claim }) => claim === "live" || claim === "waiting");
  const lenders = tasks.filter((task) => task.claim === "lapsed" && lendsTo(task, task));
  const paths: PathHolders[] = [];
  for (const region of await readRegions(ctx, "HEAD", request.paths)) {
    const covering = async (candidates: Task[]) => {
      const found: PathHolders["holders"] = [];
      for (const task of candidates) {
        const met = task.scope
          .map((entry) => ({ mode: entry.mode, path: overlap(entry, region, rules) }))
          .find(({ path }) => path !== undefined);
        if (met) found.push({ task: await summarize(store, task), mode: met.mode, path: met.path as string });
      }
      return found;
    };
    const [holders, lapsed] = [await covering(claims), await covering(lenders)];
    const open = !subtract(region, rules.open, rules) && overlap(region, region, rules) === undefined;
    const hasOutline = region.kind === "literal" && hasSymbolsOrKeys(region.pattern);
    const symbols = hasOutline
      ? await (await import("../claims/symbols.js")).symbolHolders(ctx, "HEAD", region.pattern, claims)
      : undefined;
    paths.push({
      path: describeRegion(region),
      open,
      holders,
      lapsed: lapsed.length > 0 ? lapsed : undefined,
      symbols,
    });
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
