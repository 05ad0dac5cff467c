import type { Context } from "../../context/context.js";
import type { Lane, Span, Timeline } from "../../model/board.js";
import type { Event } from "../../model/events.js";
import { isTaskEvent, reduceTask } from "../../model/reduce-task.js";
import { hasEnded, type Task } from "../../model/task.js";

const maxLanes = 40;

function activityOf(task: Task): Span["kind"] | undefined {
  if (hasEnded(task)) return undefined;
  if (task.phase === "waiting") return "waiting";
  if (task.phase === "landing") return "checking";
  return task.phase === "working" || task.turn ? "working" : "idle";
}

export function spansOf(events: Event[]): Span[] {
  const spans: Span[] = [];
  let task: Task | undefined;
  for (const event of events.filter(isTaskEvent)) {
    task = reduceTask(task, event);
    const [kind, at] = [activityOf(task), new Date(event.at).toISOString()];
    const open = spans.at(-1)?.to ? undefined : spans.at(-1);
    if (open?.kind === kind) continue;
    if (open) open.to = at;
    if (kind) spans.push({ kind, from: at });
  }
  // Omit empty spans, such as the wait of a task that was granted immediately.
  return spans.filter(({ from, to }) => from !== to);
}

/** Returns the most recently changed tasks, in the order in which they began. */
export async function timeline({ repo }: Context<"repo">): Promise<Timeline> {
  const { store } = repo;
  const tasks = [...(await store.openTasks()), ...(await store.endedTasks(maxLanes))]
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .slice(0, maxLanes)
    .sort((a, b) => a.createdAt - b.createdAt);
  const lanes = tasks.map(async ({ id, intent }): Promise<Lane> => {
    return { task: id, intent, spans: spansOf(await store.events({ subject: id })) };
  });
  return { outcome: "ok", message: "", lanes: await Promise.all(lanes) };
}
