import pMap from "p-map";
import type { Context } from "../../../context/context.js";
import type { Timeline } from "../../../model/board.js";
import type { Task } from "../../../model/task.js";
import type { Reader } from "../../../store/reader.js";
import { blockagesAmong, costliestPaths, type Replayed } from "./costs.js";
import { periodsOf, spansOf } from "./spans.js";

const maxLanes = 40;
const maxTasksOfToday = 300;

/** The replays of the last call. A page asks again after every event, which changes only one task. */
let replays = new Map<string, Replayed>();

async function replay(store: Reader, task: Task): Promise<Replayed> {
  const known = replays.get(task.id);
  const isCurrent = known?.task.updatedAt === task.updatedAt && known.task.phase === task.phase;
  return isCurrent ? known : { task, periods: periodsOf(await store.events({ subject: task.id })) };
}

/** Returns the most recently changed tasks, in the order in which they began, and today's costliest paths. */
export async function timeline({ repo, settings }: Context<"repo" | "settings">): Promise<Timeline> {
  const { store } = repo;
  const now = await store.clock();
  const midnight = new Date(now).setHours(0, 0, 0, 0);
  const tasks = [...(await store.openTasks()), ...(await store.endedTasks(maxTasksOfToday))]
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .filter(({ updatedAt, claim }, index) => index < maxLanes || updatedAt >= midnight || claim !== "none")
    .slice(0, maxTasksOfToday);
  const replayed = await pMap(tasks, (task) => replay(store, task), { concurrency: 4 });
  replays = new Map(replayed.map((it) => [it.task.id, it]));
  const blockages = blockagesAmong(replayed, settings.rules);
  const blocked = new Set(blockages.map(({ period }) => period));
  const lanes = replayed
    .slice(0, maxLanes)
    .sort((a, b) => a.task.createdAt - b.task.createdAt)
    .map(({ task, periods }) => ({
      task: task.id,
      intent: task.intent,
      // Only a background task waits for a job.
      spans: spansOf(periods, (period) => !task.background || blocked.has(period)),
    }));
  return { outcome: "ok", message: "", lanes, costliest: costliestPaths(blockages, midnight, now) };
}
