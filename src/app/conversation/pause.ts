// An agent that has reached its usage limit is paused on this machine. Plans and the background obey that. A command in
// the foreground does not, because its user may know better.

import { shortHash } from "../../base/ids.js";
import { pause } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { describeTime } from "../../model/describe/task.js";
import { nextStep } from "../../model/phases.js";
import { type Agent, hasEnded, type Task } from "../../model/task.js";
import type { Reader } from "../../store/reader.js";
import type { Transaction } from "../../store/transaction.js";
import type { Job } from "../tasks/supervision/jobs.js";

const pollMs = 1000;
const maxBackOffMs = 15 * 60_000;
/** A limit that comes this soon after a reset shows that the reset time was wrong. */
const streakGapMs = 5 * 60_000;

/** `agent` must be as it is stored, without its secrets. A plain command is known by its words. */
function subjectOf({ name, shell, argv }: Agent, machine = ""): string {
  return `agent:${name ?? shortHash(JSON.stringify([shell, argv]))}${machine && `@${machine}`}`;
}

async function lastLimit(reader: Reader, subject: string) {
  const [event] = await reader.events({ subject, last: 1 });
  return event?.type === "agent.limited" ? event.data : undefined;
}

/** When the agent's usage limit is reset, if that is still to come. It reads one row. */
export async function pausedUntil({ store, team }: Repo, agent: Agent | undefined): Promise<number | undefined> {
  const limit = agent && (await lastLimit(store, subjectOf(agent, team?.machine)));
  return limit && limit.until > Date.now() ? limit.until : undefined;
}

/** Pauses an agent, and returns until when. If its reset times keep proving wrong, the pauses grow. */
export async function recordLimit(tx: Transaction, agent: Agent, resetsAt: number): Promise<number> {
  const [subject, now] = [subjectOf(agent, tx.actor.machine), Date.now()];
  const last = await lastLimit(tx, subject);
  const streak = last && now < last.until + streakGapMs ? last.streak + Number(last.until <= now) : 0;
  const until = Math.max(resetsAt, now + Math.min(maxBackOffMs, 1000 * 2 ** streak));
  await tx.append(subject, "agent.limited", { until, streak });
  return until;
}

/** Pauses the agent of a task whose turn reached the limit. With `goesOn`, that turn is due again after the reset. */
export async function pauseAfterTurn(tx: Transaction, id: string, resetsAt: number, goesOn: boolean): Promise<void> {
  const task = await tx.task(id);
  const until = await recordLimit(tx, task.agent as Agent, resetsAt);
  // The agent may have landed its work, or asked a question, before it reached the limit.
  const isAtWork = !hasEnded(task) && task.phase !== "landing" && task.question === undefined;
  if (goesOn && isAtWork) await tx.append(id, "task.paused", { until });
}

/** Ends the pause of an agent whose turn has succeeded in spite of it, unless the limit came during that turn. */
export async function liftLimit(tx: Transaction, agent: Agent, turnStartedAt: number): Promise<void> {
  const subject = subjectOf(agent, tx.actor.machine);
  const [event] = await tx.events({ subject, last: 1 });
  if (event?.type === "agent.limited" && event.data.until > Date.now() && event.at < turnStartedAt)
    await tx.append(subject, "agent.limited", { until: 0, streak: 0 });
}

/** If the task's agent is paused, gives the job back and waits until that ends or the task is stopped. Returns whether it was. */
export async function waitOutPause(ctx: Context<"repo" | "output" | "signal">, task: Task, job: Job): Promise<boolean> {
  const { repo } = ctx;
  const { id, agent } = task;
  const until = await pausedUntil(repo, agent);
  if (!until) return false;
  job.release();
  await repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (now.pausedUntil !== until && nextStep(now) === "turn") await tx.append(id, "task.paused", { until });
  });
  ctx.output.progress({ kind: "step", task: id, text: `Paused until ${describeTime(until)} by a usage limit` });
  for (let seen = 0; Date.now() < until; await pause(Math.min(pollMs, until - Date.now()), ctx.signal)) {
    const seq = await repo.store.lastSeq();
    if (seq === seen) continue;
    seen = seq;
    if (nextStep(await repo.store.task(id)) !== "turn" || (await pausedUntil(repo, agent)) !== until) break;
  }
  return true;
}
