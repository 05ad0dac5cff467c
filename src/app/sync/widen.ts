// `widen --wait`. Ambit's own agent waits between two turns, and any other caller waits in the command.

import { hasCode, UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import { describeScope } from "../../model/describe/task.js";
import { describeCycle, describeWithout } from "../../model/describe/wish.js";
import { notCoveredBy } from "../../model/grants.js";
import type { TaskOutcome } from "../../model/outcome.js";
import { nextStep } from "../../model/phases.js";
import type { WidenRequest } from "../../model/requests.js";
import { canBeCarried, type Wish } from "../../model/stack/facts.js";
import { Line, type Place } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { owesTurn } from "../../model/task-parts/conversation.js";
import { leaseLost } from "../claims/lease-lost.js";
import { noteMissedWork } from "../claims/missed-work.js";
import { blockersOf, notifyHolders, refusal } from "../claims/refusal.js";
import { noteUnexcused, readWidening, widen } from "../claims/widen.js";
import { finishOptions, orEndYourTurn } from "../claims/widen-options.js";
import { report } from "../proposals/report.js";
import { requireOpen } from "../tasks/find.js";
import { option, scopeFlags } from "../tasks/options.js";
import { summaryOf } from "../tasks/summary.js";
import { beginSupervising, withSupervision } from "../tasks/supervision/supervise.js";
import { reportArrival } from "./arrived.js";
import { requireMaySync } from "./sync.js";
import { checkWait, describeWaiting, endWish, tryWish, type WishResult, waitForWish } from "./wish.js";

async function refuseCycle(ctx: Context, id: string, wish: Wish, request: WidenRequest, cycle: string[]) {
  const task = await ctx.repo.store.task(id);
  const { blockers } = new Line(await ctx.repo.store.openTasks(), ctx.settings.rules).placeOfWish({ ...task, wish });
  const plain = ["widen", id, ...scopeFlags(request), "--why", wish.why];
  const options = [
    // With no blocker, the cycle is one of parents.
    ...(blockers.length === 0 ? [option("widen", plain, `Get it without the work of ${cycle[1]}, which follows`)] : []),
    ...finishOptions(ctx.caller, task),
  ];
  const headline = `${id} was not widened, because the wait would never end: ${describeCycle(cycle)}.`;
  const refused = await refusal(ctx, headline, wish.entries, blockers, options);
  return {
    ...refused,
    message: refused.message.trimEnd() + orEndYourTurn(ctx.caller, task),
    task: await summaryOf(ctx.repo.store, id),
    cycle,
  };
}

async function outcomeOf(
  ctx: Context,
  id: string,
  wish: Wish,
  request: WidenRequest,
  result: WishResult,
): Promise<TaskOutcome> {
  if (result.kind === "lost") return leaseLost(ctx, id, result.found);
  if (result.kind === "cycle") {
    await ctx.repo.transact((tx) => tx.append(id, "claim.not-widened", { entries: wish.entries }));
    return refuseCycle(ctx, id, wish, request, result.tasks);
  }
  const { before, carried, unexcused, without } = result;
  const message = `${id} now also holds ${describeScope(wish.entries)}.${describeWithout(without)}`;
  if (without.length === 0) await noteMissedWork(ctx, await ctx.repo.store.task(id), wish.entries);
  noteUnexcused(ctx.output, unexcused);
  if (carried.kind === "carried") return reportArrival(ctx, before, carried, "granted", `${message} `);
  if (carried.kind !== "reconciling") return { outcome: "granted", task: await summaryOf(ctx.repo.store, id), message };
  ctx.output.note(message);
  return report(ctx, await ctx.repo.store.task(id));
}

/** Records the wish, unless it would close a cycle. Returns that cycle. */
function recordWish(ctx: Context, id: string, asked: Wish, place: Place): Promise<string[] | undefined> {
  return ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    requireMaySync(ctx, task);
    const { wish, cycle } = await checkWait(tx, task, asked, place, ctx.settings.rules);
    if (cycle) return cycle;
    if (!task.turn) await beginSupervising(tx, id);
    await tx.append(id, "wish.made", wish);
    const asker = { from: `${id} (${task.holder})`, intent: wish.why, target: task.target, scope: wish.entries };
    await notifyHolders(tx, asker, place.blockers);
    return undefined;
  });
}

async function waitInCommand(ctx: Context, task: Task): Promise<WishResult> {
  const { id } = task;
  const wait = () =>
    waitForWish(ctx, id, (now) => canBeCarried(now) && !now.stopped).finally(() =>
      ctx.repo.transact((tx) => endWish(tx, id, ({ entries }) => ({ kind: "interrupted", entries }))),
    );
  // During a turn, the process that runs the agent supervises the task.
  const result = await (task.turn ? wait() : withSupervision(ctx, [task], undefined, wait));
  if (result) return result;
  requireOpen(await ctx.repo.store.task(id));
  throw new UserError("stopped", `Another command ended the wait of ${id}, and its claim is unchanged.`, [
    `See where it stands: ambit show ${id}`,
  ]);
}

async function endYourTurn(ctx: Context, task: Task, wish: Wish, place: Place): Promise<TaskOutcome> {
  const headline = [
    `${task.id} does not have ${describeScope(wish.entries)} yet. ${describeWaiting(task, place).text}`,
    "End your turn now, and do not change that. Your work is kept. You get another turn when the wait ends. Its prompt says what you got, and whose work came with it.",
  ].join("\n");
  const [blockers, summary] = await Promise.all([blockersOf(ctx, place.blockers), summaryOf(ctx.repo.store, task.id)]);
  return { outcome: "not-granted", task: summary, message: headline, blockers, options: [], waits: true };
}

export async function widenWhenFree(ctx: Context, request: WidenRequest): Promise<TaskOutcome> {
  const { store } = ctx.repo;
  const { id, scope, why } = await readWidening(ctx, request);
  for (;;) {
    const task = await store.task(id);
    const fresh = notCoveredBy(task.scope, scope, ctx.settings.rules, { sameMode: true });
    if (fresh.length === 0 || !canBeCarried(task)) return widen(ctx, request);
    requireMaySync(ctx, task);
    // Only its user can end the turn of an interactive agent.
    const inCommand = !task.turn || task.agent?.interactive || undefined;
    const earlier = notCoveredBy(fresh, task.wish?.entries ?? [], ctx.settings.rules, { sameMode: true });
    const wish = { entries: [...earlier, ...fresh], why, inCommand };
    const result = await tryWish(ctx, id, wish);
    if (!result) continue;
    if (result.kind !== "waiting") return outcomeOf(ctx, id, wish, request, result);
    const cycle = await recordWish(ctx, id, wish, result.place);
    if (cycle) return outcomeOf(ctx, id, wish, request, { kind: "cycle", tasks: cycle });
    if (!inCommand) return endYourTurn(ctx, task, wish, result.place);
    return outcomeOf(ctx, id, wish, request, await waitInCommand(ctx, task));
  }
}

/** The driver's step between the two turns. However the wait ends, the next turn is told. */
export async function awaitPaths(ctx: Context, id: string): Promise<TaskOutcome | undefined> {
  const isWaiting = (task: Task) => nextStep(task) === "await-paths";
  try {
    const result = await waitForWish(ctx, id, (task) => isWaiting(task) && !owesTurn(task));
    if (result?.kind === "lost") return await leaseLost(ctx, id, result.found);
    if (result?.kind === "cycle") ctx.output.note(`${id} was not widened, because ${describeCycle(result.tasks)}.`);
    if (result?.kind === "granted") noteUnexcused(ctx.output, result.unexcused);
    await ctx.repo.transact(async (tx) => {
      const task = await tx.task(id);
      if (isWaiting(task) && owesTurn(task)) await endWish(tx, id, ({ entries }) => ({ kind: "interrupted", entries }));
    });
  } catch (error) {
    // The agent can mend its own workspace, and ask again.
    if (!hasCode(error, "unfinished-git", "too-large", "submodule-work")) throw error;
    const reason = redact([error.message, ...error.hints].join("\n"));
    await ctx.repo.transact((tx) => endWish(tx, id, ({ entries }) => ({ kind: "failed", entries, reason })));
  }
  return undefined;
}
