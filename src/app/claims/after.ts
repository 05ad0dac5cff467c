// A task with `--after` joins the wait queue only when those tasks have landed. If it stacks, they need only be frozen.

import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describeState } from "../../model/describe/task.js";
import { nextStep } from "../../model/phases.js";
import { awaitsParent } from "../../model/stack/facts.js";
import { lendsTo } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import type { Reader } from "../../store/reader.js";
import { findTask } from "../tasks/find.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { recover } from "../tasks/recover.js";
import { isDueInBackground } from "../tasks/supervision/supervise.js";

/** No event is written when a process dies or a pull request is merged. */
const pollMs = 2000;

function isDone({ phase, wasEmpty }: Task): boolean {
  return phase === "landed" || wasEmpty === true;
}

/** Whether the task will not land unless a person steps in. Waiting for a review is no failure. */
function hasFailed(task: Task): boolean {
  const { phase, agent, halt, stopped, verdict } = task;
  if (phase === "released") return !isDone(task);
  if (task.supervisor || task.turn || ["landing", "landed", "in-review"].includes(phase)) return false;
  if (isDueInBackground(task) || awaitsParent(task)) return false;
  const isUnfinished = agent !== undefined && (phase === "waiting" || phase === "working");
  return Boolean(phase === "held" || stopped || verdict || halt?.outcome || isUnfinished);
}

/** The tasks that a task must come after, and that have not landed. It can stack on the `frozen`, and waits for the `open`. */
export async function earlierTasks(reader: Reader, task: Task): Promise<Record<"open" | "failed" | "frozen", Task[]>> {
  const unlanded = (await Promise.all((task.after ?? []).map((id) => reader.task(id)))).filter((it) => !isDone(it));
  const frozen = task.stack ? unlanded.filter((earlier) => lendsTo(earlier, task)) : [];
  const open = unlanded.filter((earlier) => !frozen.includes(earlier));
  return { open, failed: open.filter(hasFailed), frozen };
}

/** Looks up the tasks that `--after` names, and returns the ids of those that have not landed. */
export async function readAfter(ctx: Context<"repo" | "caller">, names: string[] = []): Promise<string[] | undefined> {
  const open = (await Promise.all(names.map((name) => findTask(ctx, name)))).filter((task) => !isDone(task));
  const released = open.find(({ phase }) => phase === "released");
  if (released)
    throw new UserError("dependency-failed", `${released.id} was released, so nothing can come after it.`, [
      "Leave it out of --after.",
    ]);
  return open.length > 0 ? [...new Set(open.map(({ id }) => id))] : undefined;
}

function notStarted({ id, background }: Task, failed: Task): UserError {
  const canStillLand = failed.phase !== "released";
  const why = canStillLand ? `has not landed (${describeState(failed)})` : "was released";
  const hints = [
    `See why: ambit show ${failed.id}`,
    ...(background && canStillLand ? [`It starts by itself once ${failed.id} has landed.`] : []),
    ...(background ? [`To start it without that work: ambit resume ${id} --detach`] : []),
  ];
  return new UserError("dependency-failed", `${id} did not start, because ${failed.id} ${why}.`, hints);
}

/** Returns the tasks that are still to land. If there are none, the task may go on. Throws if one has failed. */
export async function checkAfter({ repo }: Context<"repo">, id: string): Promise<Task[]> {
  const task = await repo.store.task(id);
  const { open, failed, frozen } = await earlierTasks(repo.store, task);
  if (failed[0]) throw notStarted(task, failed[0]);
  const stacksOn = frozen.length > 0 ? frozen.map((earlier) => earlier.id) : undefined;
  if (open.length === 0) await repo.transact((tx) => tx.append(id, "after.set", { tasks: [], stacksOn }));
  return open;
}

/** Returns once the earlier tasks have landed, or the task has stopped waiting. */
export async function waitForEarlier(ctx: Context, id: string): Promise<void> {
  const { store } = ctx.repo;
  for (let shown = ""; ; ) {
    const seq = await store.lastSeq();
    const task = await store.task(id);
    const open = nextStep(task) === "await-after" ? await checkAfter(ctx, id) : [];
    if (open.length === 0) return;
    const text = `Waiting for ${listSome(open.map((earlier) => earlier.id))} to ${task.stack ? "propose its work" : "land"}`;
    if (text !== shown) ctx.output.progress({ kind: "step", task: id, text });
    shown = text;
    if ((await store.nextChange(seq, ctx.signal, pollMs)) === seq) await recover(ctx);
    await pollPullRequests(ctx, open);
  }
}
