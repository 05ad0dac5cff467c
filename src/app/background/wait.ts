import { UserError } from "../../base/errors.js";
import { pause } from "../../base/timing.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { outputTo } from "../../context/output.js";
import { awaitVerdicts } from "../../landing/queue.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { describePlace } from "../../model/describe/stack.js";
import { isElsewhere } from "../../model/machines.js";
import type { Outcome, TaskOutcome } from "../../model/outcome.js";
import { nextStep, stepsWithAgent } from "../../model/phases.js";
import type { WaitRequest } from "../../model/requests.js";
import { awaitsParent } from "../../model/stack/facts.js";
import { Line } from "../../model/stack/line.js";
import { hasEnded, type Task } from "../../model/task.js";
import { owesTurn } from "../../model/task-parts/conversation.js";
import { parentsOf } from "../../store/stacks.js";
import { earlierTasks } from "../claims/after.js";
import { refusal } from "../claims/refusal.js";
import { unchanged } from "../proposals/freeze.js";
import { agentFailed, report } from "../proposals/report.js";
import { combine } from "../proposals/several.js";
import { findTask } from "../tasks/find.js";
import { taskOption } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { recover } from "../tasks/recover.js";
import { needsTending } from "../tasks/stack/left.js";
import { summaryOf } from "../tasks/summary.js";
import { backgroundTasks } from "../tasks/supervision/supervisor.js";
import { reviveSupervisor, supervisorLog } from "./hand-off.js";
import { needOf } from "./need.js";
import { tendStacks } from "./stacks.js";

const pollMs = 1000;
const minPassMs = 100;

/** Whether the task has ended or needs a person. `uncarried` has the children that failed to follow their parents. */
async function hasSettled(ctx: Context, task: Task, uncarried?: Set<string>): Promise<boolean> {
  const { background, phase, agent, claim, halt } = task;
  const isTaken = Boolean(task.supervisor ?? task.turn);
  if (isElsewhere(task, ctx.repo.team)) {
    // Another machine's processes and obstacles cannot be seen from here.
    if (hasEnded(task) || claim === "lapsed") return true;
    return !isTaken && phase !== "landing" && (!background || halt !== undefined || task.stopped === true);
  }
  // A task that is cleared to land goes on for as long as a parent does.
  for (const parent of awaitsParent(task) ? await parentsOf(ctx.repo.store, task) : [])
    if (parent.id !== ctx.caller.actor.task && !(await hasSettled(ctx, parent, uncarried))) return false;
  if (ctx.caller.actor.kind === "person" && needsTending(ctx.repo, task)) return uncarried?.has(task.id) ?? false;
  if (background) return ["nothing", "watch"].includes(await needOf(await onTargetIfValid(ctx, task.target), task));
  const isWorkedByHand = !agent && phase === "working" && claim === "live";
  return !isTaken && phase !== "landing" && !isWorkedByHand;
}

/** Whether a task cannot start before one of the `stuck` tasks has gone on. */
async function isHeldUp(ctx: Context, task: Task, stuck: Task[], line: Line): Promise<boolean> {
  const { phase, claim, after, turnWaitsFor } = task;
  const isStuck = (id: string) => stuck.some((it) => it.id === id);
  if (turnWaitsFor && task.supervisor) return turnWaitsFor.some(isStuck);
  const isWishing = task.wish !== undefined && !task.turn && !owesTurn(task);
  if (phase !== "waiting" && !isWishing) return false;
  if (after?.length) {
    // The supervisor reports a failure of an earlier task.
    const { open, failed } = await earlierTasks(ctx.repo.store, task);
    return failed.length === 0 && open.some((earlier) => isStuck(earlier.id));
  }
  if ((claim !== "waiting" && !isWishing) || stuck.length === 0) return false;
  const { blockers, unfrozen, stackWait } = isWishing ? line.placeOfWish(task) : line.placeOf(task);
  const awaited = [...blockers.map((blocker) => blocker.task), ...unfrozen];
  // One landing in the stack may be enough for it.
  return awaited.length > 0 ? awaited.some(({ id }) => isStuck(id)) : (stackWait?.tasks.every(isStuck) ?? false);
}

/** An agent keeps its job while it waits. If every agent that has a job may be waiting too, none would ever be free. */
async function requireJobCanFree({ repo, settings, caller }: Context, awaited: Task[]): Promise<void> {
  const needy = awaited.find((task) => task.background && !task.turn && stepsWithAgent.includes(nextStep(task)));
  if (!needy || caller.actor.task === undefined) return;
  const open = await backgroundTasks(repo, repo.store);
  const running = open.filter(({ turn }) => turn).map(({ id }) => id);
  if (running.length < settings.config.jobs || !running.includes(caller.actor.task)) return;
  if (running.every((id) => id === caller.actor.task || open.some(({ requestedBy }) => requestedBy.task === id)))
    throw new UserError("task-busy", `${needy.id} needs a free job, and all are taken by agents that started tasks.`, [
      "End your turn, and it starts by itself.",
    ]);
}

async function stillWaiting(ctx: Context, task: Task): Promise<TaskOutcome> {
  const { id, scope, after, turnWaitsFor } = task;
  const line = new Line(await ctx.repo.store.openTasks(), ctx.settings.rules);
  const place = task.wish ? line.placeOfWish(task) : line.placeOf(task);
  const named = after?.length ? after : turnWaitsFor;
  const found = named ? [] : place.blockers;
  const others = named ?? describePlace(place, task).tasks;
  const headline = `${id} waits for ${listSome(others)}, which cannot go on during this wait. It ${task.wish ? "goes on" : "starts"} by itself after that.`;
  const options = others.slice(0, 1).map((other) => taskOption("show", other, "See what that task needs"));
  const refused = await refusal(ctx, headline, task.wish?.entries ?? scope, found, options);
  return { ...refused, message: refused.message.trimEnd(), task: await summaryOf(ctx.repo.store, id) };
}

/** The outcome that `run` would have given. */
async function outcomeOf(given: Context, task: Task, isSettled: boolean): Promise<TaskOutcome> {
  const { id, halt, lastTurn, phase } = task;
  const notes = new Set(halt?.notes);
  const ctx = { ...given, output: outputTo(notes) };
  const find = async (): Promise<TaskOutcome> => {
    if (!isSettled) return stillWaiting(ctx, task);
    if (task.wasEmpty) return unchanged(ctx.repo, id, `${id} had nothing to land, so its claim was released.`);
    // A task that was stopped does not start by itself, whatever becomes of the one that it comes after.
    const isOutdated =
      task.stopped && halt?.outcome?.outcome === "error" && halt.outcome.error.code === "dependency-failed";
    if (halt?.outcome && !hasEnded(task) && !isOutdated)
      return { ...halt.outcome, task: await summaryOf(ctx.repo.store, id) };
    return lastTurn?.failure && phase === "proposed" ? agentFailed(ctx, task, lastTurn) : report(ctx, task);
  };
  const outcome = await find();
  return notes.size > 0 ? { ...outcome, notes: [...notes] } : outcome;
}

/** Returns the outcomes of the tasks that can go no further, once that is all of them, or with `any`, one. */
export async function waitForTasks(ctx: Context, ids: string[], any = false): Promise<TaskOutcome[]> {
  const { store } = ctx.repo;
  const uncarried = new Set<string>();
  let hasCrashed = false;
  for (let [polledAt, shown] = [0, ""]; ; ) {
    if (Date.now() - polledAt >= pollMs) {
      if (hasCrashed)
        throw new UserError("no-supervisor", "The supervisor ended with an error. No work is lost.", [
          `Its log: ${supervisorLog(ctx.repo)}`,
        ]);
      if (polledAt > 0) await recover(ctx);
      // The command that changed a parent may have run on another machine, or have been killed.
      if (ctx.caller.actor.kind === "person") await tendStacks(ctx, { carriesAll: false, failed: uncarried });
      void (await reviveSupervisor(ctx))?.exitCode.then((code) => {
        hasCrashed ||= Boolean(code);
      });
      polledAt = Date.now();
    }
    const seq = await store.lastSeq();
    const tasks = await Promise.all(ids.map((id) => store.task(id)));
    const settled: Task[] = [];
    for (const task of tasks) if (await hasSettled(ctx, task, uncarried)) settled.push(task);
    const stuck = [...settled];
    // An agent's own task cannot land while the agent waits here.
    const own = ctx.caller.actor.task ? [await store.task(ctx.caller.actor.task)] : [];
    const line = new Line(
      tasks.some(({ claim, wish }) => claim === "waiting" || wish) ? await store.openTasks() : [],
      ctx.settings.rules,
    );
    for (const task of [...tasks].sort((a, b) => a.ticket - b.ticket))
      if (!stuck.includes(task) && (await isHeldUp(ctx, task, any ? own : [...own, ...stuck], line))) stuck.push(task);

    const busy = tasks.filter((task) => !stuck.includes(task));
    // The tasks are read one by one, so the picture holds only if none has changed meanwhile.
    const isCurrent = async () =>
      (await store.lastSeq()) === seq ||
      (await Promise.all(stuck.map(({ id }) => store.task(id)))).every(
        (now, i) => now.updatedAt === stuck[i]?.updatedAt,
      );
    if ((any ? stuck.length > 0 : busy.length === 0) && (await isCurrent()))
      return Promise.all(
        tasks.filter((task) => stuck.includes(task)).map((task) => outcomeOf(ctx, task, settled.includes(task))),
      );

    await requireJobCanFree(ctx, busy);
    const text = `Waiting for ${listSome(busy.map(({ id }) => id))}`;
    if (text !== shown && busy.length > 0) ctx.output.progress({ kind: "step", text });
    shown = text;
    const unattended = busy.find(
      ({ phase, supervisor, background }) => phase === "landing" && !supervisor && !background,
    );
    if (unattended) await awaitVerdicts(ctx, unattended.target, [unattended.id]);
    await pollPullRequests(ctx, tasks);
    await pause(minPassMs, ctx.signal);
    await store.nextChange(seq, ctx.signal, pollMs);
  }
}

/** With `any`, a task that needs a person already would end every call at once, so it counts only if none runs. */
async function defaultTasks(ctx: Context, any: boolean): Promise<Task[]> {
  const tasks = (await ctx.repo.store.tendedTasks())
    .filter((task) => !hasEnded(task) && !isElsewhere(task, ctx.repo.team) && task.id !== ctx.caller.actor.task)
    .sort((a, b) => a.createdAt - b.createdAt);
  const busy: Task[] = [];
  for (const task of any ? tasks : []) if (!(await hasSettled(ctx, task))) busy.push(task);
  return busy.length > 0 ? busy : tasks;
}

export async function wait(ctx: Context, { tasks: names = [], any = false }: WaitRequest): Promise<Outcome> {
  const tasks =
    names.length > 0 ? await Promise.all(names.map((name) => findTask(ctx, name))) : await defaultTasks(ctx, any);
  const ids = [...new Set(tasks.map(({ id }) => id))];
  if (ids.length === 0) return { outcome: "ok", results: [], message: "No task is running." };
  if (ids.includes(ctx.caller.actor.task ?? ""))
    throw new UserError("usage", "An agent cannot wait for its own task.", ["End your turn, and it goes on."]);
  return combine(await waitForTasks(ctx, ids, any));
}
