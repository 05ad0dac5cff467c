// `land --all`: lands what only waits for a person's word, and says why each other open task was left out.

import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { count, listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { awaitVerdicts } from "../../landing/queue.js";
import { describeIncoming, incomingOf } from "../../model/describe/conflict.js";
import { failedNames } from "../../model/describe/task.js";
import { isElsewhere } from "../../model/machines.js";
import type { Several, TaskOutcome } from "../../model/outcome.js";
import { nextStep } from "../../model/phases.js";
import { awaitsParent } from "../../model/stack/facts.js";
import type { Task, TaskIn } from "../../model/task.js";
import { reviewCheckOf } from "../../model/task-parts/review-check.js";
import { isVersionOf, workVersion } from "../../model/version.js";
import { requirePerson } from "../tasks/find.js";
import { workOf } from "../tasks/inspect.js";
import { compareWithRead } from "../tasks/shown.js";
import { isSupervised } from "../tasks/supervision/supervise.js";
import { landFound } from "./land.js";
import { ensureReconciliation } from "./reconcile.js";
import { report } from "./report.js";
import { tally } from "./several.js";

interface Obstacle {
  why: string;
  /** The command that deals with it. */
  verb?: string;
}

function obstacleInState(task: Task): Obstacle | undefined {
  if (task.turn) return { why: "its agent is running" };
  switch (task.phase) {
    case "waiting":
      return { why: "it has not started" };
    case "working":
      return { why: "it has not proposed its work" };
    case "reconciling":
      return { why: `it conflicts with ${describeIncoming(incomingOf(task))}`, verb: "show" };
    case "held":
      return task.proposal?.undeclared.length
        ? { why: "it changed paths that it did not declare", verb: "show" }
        : { why: "it waits for an answer", verb: "show" };
    case "in-review":
      return { why: "it has an open pull request" };
    case "proposed":
      break;
    default:
      return { why: "it is in the queue already" };
  }
  const step = nextStep(task);
  if (task.due || step === "turn" || (step === "repair" && isSupervised(task)))
    return { why: "its agent has more to do" };
  if (task.stopped) return { why: "it was stopped", verb: "land" };
  if (task.lastTurn?.failure) return { why: `its agent ${task.lastTurn.failure}`, verb: "show" };
  const review = reviewCheckOf(task);
  const failed = task.verdict?.kind === "check-failed" ? task.verdict : review?.result === "fail" ? review : undefined;
  return failed && { why: `it fails ${failedNames(failed.checks)}`, verb: "show" };
}

async function obstacleInVersion(ctx: Context, task: TaskIn<"proposed">): Promise<Obstacle | undefined> {
  const { id, proposal } = task;
  const comparison = compareWithRead(ctx, id, undefined, (version) => isVersionOf(proposal, version));
  if (isElsewhere(task, ctx.repo.team)) {
    if (comparison === "unread") return { why: "it is from another clone, and you have not read it", verb: "diff" };
  } else if (task.workspace) {
    const work = await workOf(ctx, task);
    const tree = work && (await ctx.repo.git.line(["rev-parse", `${work.tree}^{tree}`]));
    if (work && tree && !isVersionOf(proposal, workVersion(work.base, tree, proposal.mark)))
      return { why: "its workspace has changed since it was proposed", verb: "propose" };
  }
  return comparison === "changed" ? { why: "it has changed since you read it", verb: "diff" } : undefined;
}

async function obstacleOf(ctx: Context, task: Task): Promise<Obstacle | undefined> {
  try {
    return obstacleInState(task) ?? (await obstacleInVersion(ctx, task as TaskIn<"proposed">));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { why: error.message.replace(/\.$/, ""), verb: "show" };
  }
}

/** Tasks that need nothing from the person share a line. */
function describeLeftOut(leftOut: ({ task: Task } & Obstacle)[]): string[] {
  const nameOf = ({ task }: { task: Task }) => task.name ?? task.id;
  const busy = leftOut.filter(({ verb }) => !verb);
  return [
    ...leftOut.flatMap((it) =>
      it.verb ? `Left out ${nameOf(it)}: ${it.why}. Next: ambit ${it.verb} ${it.task.id}` : [],
    ),
    ...[...new Set(busy.map(({ why }) => why))].map(
      (why) => `Left out ${listSome(busy.filter((it) => it.why === why).map(nameOf), 10)}: ${why}.`,
    ),
  ];
}

/** A cleared child joins the queue by itself when its parents do. Returns nothing for one that still waits. */
async function outcomeOfCleared(ctx: Context, { id, target }: Task): Promise<TaskOutcome | undefined> {
  if ((await ctx.repo.store.task(id)).phase === "landing") await awaitVerdicts(ctx, target, [id]);
  const task = await ensureReconciliation(ctx, id);
  return awaitsParent(task) ? undefined : report(ctx, task);
}

export async function landAll(ctx: Context): Promise<Several> {
  requirePerson(ctx.caller, "land all tasks");
  const all = (await ctx.repo.store.openTasks()).sort((a, b) => a.createdAt - b.createdAt);
  const cleared = all.filter((task) => awaitsParent(task) && !task.turn);
  const open = all.filter((task) => !cleared.includes(task));
  const obstacles = await pMap(open, (task) => obstacleOf(ctx, task), { concurrency: 4 });
  const ready = open.filter((_, index) => !obstacles[index]);
  const leftOut = open.flatMap((task, index) => (obstacles[index] ? { task, ...obstacles[index] } : []));
  for (const line of describeLeftOut(leftOut)) ctx.output.note(line);

  const results = ready.length > 0 ? await landFound(ctx, ready) : [];
  const waiting: typeof leftOut = [];
  for (const task of cleared) {
    const outcome = await outcomeOfCleared(ctx, task);
    if (outcome) results.push(outcome);
    else waiting.push({ task, why: "it is cleared already, and lands with its parents" });
  }
  for (const line of describeLeftOut(waiting)) ctx.output.note(line);
  leftOut.push(...waiting);

  const landed: Several =
    results.length > 0 ? tally(results) : { outcome: "ok", results, message: "No task is ready to land." };
  return {
    ...landed,
    message: landed.message + (leftOut.length > 0 ? ` Left out: ${count(leftOut.length, "task")}.` : ""),
    notReady: leftOut.map(({ task, why }) => ({ task: task.id, why })),
  };
}
