import { pause } from "../../../base/timing.js";
import { readActivity } from "../../../context/activity.js";
import type { Context } from "../../../context/context.js";
import type { Repo } from "../../../context/repo.js";
import { describeLocation, isElsewhere } from "../../../model/machines.js";
import type { LogEntry, Logs } from "../../../model/outcome.js";
import { queueSubject, runningChecks } from "../../../model/queue.js";
import type { LogsRequest } from "../../../model/requests.js";
import { hasEnded, type Task } from "../../../model/task.js";
import { findTask, ownTaskId } from "../../tasks/find.js";
import { recover } from "../../tasks/recover.js";
import { summarize } from "../../tasks/summary.js";
import { summaryNow } from "../now/activity.js";
import { isUnderWay, needsOf } from "../now/needs.js";
import { type Scene, surroundingsOf } from "../now/scene.js";
import { TaskHistory } from "./history.js";
import { Transcript } from "./transcript.js";

const tickMs = 250;
const ticksPerRecovery = 8;

interface Followed {
  task: Task;
  history: TaskHistory;
  transcript: Transcript;
}

type Around = Omit<Scene, "waits">;

/** The set-up or check that is running for a task, if it is on this machine. */
function runningStep(repo: Repo, { id, phase, target, supervisor }: Task, { queues }: Around) {
  const queue = queues.find((it) => it.target === target);
  const isJudged = queue?.batch.includes(id) && (runningChecks(queue).at(-1)?.tasks?.includes(id) ?? true);
  const step =
    phase === "landing"
      ? readActivity(repo, queueSubject(target), isJudged ? queue?.drainer?.process : undefined)
      : readActivity(repo, id, supervisor);
  return step?.log ? { text: step.text, log: step.log } : undefined;
}

function isSettled(task: Task, around: Around): boolean {
  return hasEnded(task) ? !isUnderWay(task, around) : needsOf(task, around) !== undefined;
}

export async function newEntries(
  repo: Repo,
  { task, history, transcript }: Followed,
  around: Around,
): Promise<LogEntry[]> {
  // The step is read before the journal, so that the events which led to it come first.
  const step = runningStep(repo, task, around);
  const events = await history.upTo(await repo.store.lastSeq(), task);
  const pieces = [
    ...events.flatMap((event) => transcript.add(event)),
    ...transcript.readOutput(isSettled(task, around)),
    ...(step ? transcript.readStep(step) : []),
  ];
  return pieces.map((piece) => ({ task: task.id, name: task.name, ...piece }));
}

async function reply(ctx: Context, entries: LogEntry[], only: string | undefined): Promise<Logs> {
  const { store, team } = ctx.repo;
  if (only === undefined) {
    const message = entries.length > 0 ? "" : "No task is open. For one that has ended: ambit logs TASK";
    return { outcome: "ok", message, entries };
  }
  const task = await store.task(only);
  if (isElsewhere(task, team)) ctx.output.note(`What its agent printed is ${describeLocation(task, team)}.`);
  const summary = await summaryNow(ctx, task, await summarize(store, task));
  return { outcome: "ok", message: "", task: summary, options: summary.needs, entries };
}

/** What a task's people, agent, set-up and checks have said, in order. Each entry is also reported as progress. */
export async function logs(ctx: Context, request: LogsRequest): Promise<Logs> {
  const { repo, caller, signal, output } = ctx;
  const name = request.task ?? ownTaskId(caller);
  const only = name === undefined ? undefined : (await findTask(ctx, name)).id;
  // An agent that followed its own task would wait for itself.
  const follows = request.follow && !(only !== undefined && only === caller.actor.task);
  const followed = new Map<string, Followed>();
  const entries: LogEntry[] = [];

  async function readTasks(): Promise<void> {
    const tasks = only ? [await repo.store.task(only)] : await repo.store.openTasks();
    const open = new Set(tasks.map(({ id }) => id));
    for (const [id, { task }] of followed)
      if (!open.has(id) && (!hasEnded(task) || task.supervisor || task.turn)) tasks.push(await repo.store.task(id));
    for (const task of tasks.sort((a, b) => a.createdAt - b.createdAt)) {
      const readers = followed.get(task.id) ?? {
        history: new TaskHistory(repo.store),
        transcript: new Transcript(ctx, task.id),
      };
      followed.set(task.id, { ...readers, task });
    }
  }

  for (let tick = 1, seen = -1; !signal.aborted; tick++) {
    const seq = await repo.store.lastSeq();
    if (seq !== seen) await readTasks();
    seen = seq;
    const tasks = [...followed.values()].map(({ task }) => task);
    const around = await surroundingsOf(repo, tasks);
    const isOver = tasks.every((task) => isSettled(task, around));
    for (const one of followed.values()) {
      for (const entry of await newEntries(repo, one, around)) {
        entries.push(entry);
        output.progress({ kind: "log", text: entry.text, task: entry.task, entry, ofSeveral: only === undefined });
      }
    }
    // If the journal has moved meanwhile, `isOver` was decided from parts that may not belong together.
    if (!follows || (isOver && (await repo.store.lastSeq()) === seq)) break;
    await pause(tickMs, signal).catch(() => {});
    if (tick % ticksPerRecovery === 0) await recover(ctx);
  }
  return reply(ctx, entries, only);
}
