// What a task is doing now: the journal says most of it, and the activity files say the rest.

import { shorten } from "../../../base/words.js";
import { readActivity } from "../../../context/activity.js";
import type { Context } from "../../../context/context.js";
import type { Repo } from "../../../context/repo.js";
import { describeQueueCheck } from "../../../model/describe/check.js";
import type { Activity, TaskSummary, Wait } from "../../../model/outcome.js";
import { type Queue, queueSubject, runningChecks } from "../../../model/queue.js";
import { hasEnded, type Task } from "../../../model/task.js";
import { isDueInBackground, isRunning, isSupervised } from "../../tasks/supervision/supervise.js";
import { cardInResolver, needsOf } from "./needs.js";
import { type Scene, sceneOf } from "./scene.js";

type Place = Pick<Repo, "stateDir">;

interface Step {
  text: string;
  since: number;
  action?: string;
  waitsFor?: Wait[];
}

function activityOf({ text, since, action }: Step): Activity {
  // Progress lines begin with a capital, and states do not.
  const lowered = text.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());
  return { text: lowered, since: new Date(since).toISOString(), action };
}

function queueStep(repo: Place, queue: Queue, task?: string): Step | undefined {
  const { target, drainer, check, move } = queue;
  if (move) return { text: `moving ${target}`, since: move.at };
  // Of several jobs, the one with the fewest tasks decides soonest.
  const [job] = queue.jobs
    ? runningChecks(queue, task).sort((a, b) => (a.tasks?.length ?? 0) - (b.tasks?.length ?? 0))
    : [];
  if (job) return { text: describeQueueCheck(job), since: job.since };
  if (task && queue.jobs?.length) return undefined;
  const own = readActivity(repo, queueSubject(target), drainer?.process);
  if (own && own.since >= (check?.since ?? 0)) return own;
  return check && { text: describeQueueCheck(check), since: check.since };
}

/** What the process that drains a queue is doing. Undefined while it merges, before the first set-up or check. */
export function queueActivity(repo: Place, queue: Queue): Activity | undefined {
  const step = queueStep(repo, queue);
  return step && activityOf(step);
}

function landingStep(repo: Place, { id, target, updatedAt: since }: Task, scene: Scene): Step {
  const queue = scene.queues.find((it) => it.target === target);
  if (!queue || !scene.draining.includes(target)) return { text: "in the queue, which nothing is landing yet", since };
  if (queue.batch.includes(id)) return queueStep(repo, queue, id) ?? { text: `merging with ${target}`, since };
  const text = `in the queue, at place ${queue.tasks.indexOf(id) + 1} of ${queue.tasks.length}`;
  return { text, since, waitsFor: [{ kind: "queue" }] };
}

function stepOf(repo: Place, task: Task, state: string, scene: Scene): Step {
  const { id, phase, turn, updatedAt: since } = task;
  if (phase === "landing") return landingStep(repo, task, scene);
  const own = readActivity(repo, id, task.supervisor);
  if (turn) {
    if (!isRunning(task)) return { text: "its agent has exited", since };
    if (!isSupervised(task)) return { text: "agent running, but its supervisor has died", since };
    return own && !own.needsJob ? own : { text: state, since };
  }
  if (task.question !== undefined) return { text: `asks: ${shorten(task.question, 200)}`, since };
  if (task.halt?.outcome && phase !== "held") return { text: shorten(task.halt.outcome.message, 200), since };
  const isDue = isDueInBackground(task) && !isSupervised(task);
  if (isDue && scene.abandoned.has(id)) return { text: "no supervisor is running", since };
  const wait = scene.waits.get(id);
  if (wait) return { ...wait, since };
  if (task.pausedUntil && task.due === "turn" && isSupervised(task) && !task.stopped)
    return { text: state, since, waitsFor: [{ kind: "usage-limit" }] };
  if (own?.needsJob) return { text: "waiting", since: own.since, waitsFor: [{ kind: "job" }] };
  if (own) return own;
  const card = cardInResolver(task, scene);
  if (card) return { text: `resolving its conflict (${card.id})`, since };
  if (task.stopped && !task.lastTurn?.failure && phase !== "held" && !task.verdict) return { text: "stopped", since };
  if (phase !== "working" || task.lastTurn?.failure || !(isSupervised(task) || isDue)) return { text: state, since };
  return { text: task.due === "proposal" || !task.agent ? "saving its work" : "starting", since };
}

/** Adds what an open task is doing, what it waits for, and what it needs of a person. It reads no journal. */
export function withActivity(repo: Place, summary: TaskSummary, task: Task, scene: Scene): TaskSummary {
  if (hasEnded(task)) return summary;
  const step = stepOf(repo, task, summary.state, scene);
  return { ...summary, activity: activityOf(step), waitsFor: step.waitsFor, needs: needsOf(task, scene) };
}

/** `withActivity` for a single task. */
export async function summaryNow(
  ctx: Context<"repo" | "settings">,
  task: Task,
  summary: TaskSummary,
): Promise<TaskSummary> {
  if (hasEnded(task)) return summary;
  const others = (await ctx.repo.store.openTasks()).filter(({ id }) => id !== task.id);
  return withActivity(ctx.repo, summary, task, await sceneOf(ctx, [task, ...others], [task]));
}
