import { newId } from "../../base/ids.js";
import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { isElsewhere } from "../../model/machines.js";
import type { PlanResult } from "../../model/outcome.js";
import { awaitsParent } from "../../model/stack/facts.js";
import { type Background, hasEnded, type Task } from "../../model/task.js";
import type { Transaction } from "../../store/transaction.js";
import type { HandOff } from "../background/channel.js";
import { handOff } from "../background/hand-off.js";
import { type Decision, decide } from "../claims/decide.js";
import { enqueue } from "../proposals/land.js";
import { report } from "../proposals/report.js";
import { feedbackFor } from "../run/repair.js";
import { withoutSecrets } from "../tasks/agent.js";
import { saveTaskWork } from "../tasks/save.js";
import { summarize } from "../tasks/summary.js";
import { beginSupervising, isDueInBackground } from "../tasks/supervision/supervise.js";
import { needsAgent, releaseIfOutdated } from "./admit.js";
import { earlierTask, type Item } from "./file.js";

interface Recorded {
  id: string;
  /** This call holds the task, and gives it to the supervisor. */
  isTaken: boolean;
  superseded?: Task;
}

/** Continues a task of an earlier run. A plan does not count as a review, or as an answer to a checkpoint. */
async function continueTask(tx: Transaction, ctx: Context<"settings">, item: Item, task: Task, background: Background) {
  const { id, phase, land } = task;
  const isBusy = task.supervisor || task.turn || isDueInBackground(task) || isElsewhere(task, tx.actor);
  const isForPerson = phase === "held" || phase === "in-review" || (land === "review" && !needsAgent(task));
  if (hasEnded(task) || isBusy || isForPerson || awaitsParent(task)) return false;
  await tx.append(id, "task.detached", background);
  await beginSupervising(tx, id);
  if (needsAgent(task))
    await tx.append(id, "task.resumed", { agent: withoutSecrets(item.agent), feedback: feedbackFor(task) });
  else if (task.verdict) await enqueue(tx, id, ctx.settings.rules);
  return true;
}

/** Records every task in one transaction, so that a kill leaves all of the plan or none. */
async function recordPlan(tx: Transaction, ctx: Context, items: Item[], background: Background): Promise<Recorded[]> {
  const recorded = new Map<Item, Recorded>();
  const record = async (item: Item): Promise<Recorded> => {
    const known = recorded.get(item);
    if (known) return known;
    const after: string[] = [];
    for (const index of item.after) after.push((await record(items[index] as Item)).id);
    const found = await earlierTask(tx, item);
    const superseded = found && (await releaseIfOutdated(tx, item, found)) ? found : undefined;
    if (found && !superseded) {
      const isTaken = await continueTask(tx, ctx, item, found, background);
      if (found.after?.length) await tx.append(found.id, "after.set", { tasks: after });
      return recorded.set(item, { id: found.id, isTaken }).get(item) as Recorded;
    }
    const request = { ...item.request, planned: true, background, after, needsDraft: item.isDrafted || undefined };
    const { id } = (await decide(tx, request, ctx.settings.rules, "wait")) as Extract<Decision, { kind: "accepted" }>;
    await tx.append(item.key, "plan.started", { task: id });
    return recorded.set(item, { id, isTaken: true, superseded }).get(item) as Recorded;
  };
  for (const item of items) await record(item);
  return items.map((item) => recorded.get(item) as Recorded);
}

/** Gives a plan's tasks to the supervisor. With `jobs`, they have that limit as well as the repository's. */
export async function detachPlan(ctx: Context, items: Item[], jobs?: number): Promise<PlanResult> {
  const { repo } = ctx;
  const background = { checkout: repo.checkout, plan: jobs === undefined ? undefined : { id: newId(""), jobs } };
  const recorded = await repo.transact((tx) => recordPlan(tx, ctx, items, background));
  const tasks: HandOff["tasks"] = {};
  for (const [index, { id, isTaken }] of recorded.entries())
    if (isTaken) tasks[id] = { intent: items[index]?.intent, agent: items[index]?.agent };
  if (Object.keys(tasks).length > 0) await handOff(ctx, tasks);

  const results: PlanResult["results"] = [];
  for (const [index, { id, isTaken, superseded }] of recorded.entries()) {
    if (superseded) await saveTaskWork(ctx, superseded);
    const [task, name] = [await repo.store.task(id), (items[index] as Item).label];
    if (isTaken || task.supervisor || isDueInBackground(task))
      results.push({ outcome: "started", name, task: await summarize(repo.store, task), message: `Started ${id}.` });
    else results.push({ ...(await report(ctx, task)), name, skipped: true });
  }
  const started = results.filter(({ outcome }) => outcome === "started").length;
  const rest = started < results.length ? ` ${results.length - started} had landed, or wait for a person.` : "";
  return {
    outcome: started > 0 ? "started" : "ok",
    results,
    message: `Started ${count(started, "task")} in the background.${rest} Follow them with: ambit status --watch`,
  };
}
