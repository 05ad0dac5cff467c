import { UserError } from "../../base/errors.js";
import { newId } from "../../base/ids.js";
import { isThisProcess } from "../../base/processes.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import { describeTime } from "../../model/describe/task.js";
import { isElsewhere, requireHere } from "../../model/machines.js";
import type { Success } from "../../model/outcome.js";
import { nextStep, type Step } from "../../model/phases.js";
import type { TellRequest } from "../../model/requests.js";
import { type Agent, hasEnded, type Task } from "../../model/task.js";
import { unhold } from "../../store/cards.js";
import type { Transaction } from "../../store/transaction.js";
import { handOff } from "../background/hand-off.js";
import { pausedUntil } from "../conversation/pause.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { feedbackFor } from "../run/repair.js";
import { agentFor } from "../run/resume.js";
import { whenUnpinned } from "../run/stop.js";
import { withoutSecrets } from "../tasks/agent.js";
import { endedError, findTask, requirePerson } from "../tasks/find.js";
import { taskOption } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { summarize } from "../tasks/summary.js";
import { beginSupervising, isDueInBackground } from "../tasks/supervision/supervise.js";
import { followUp, latestOf } from "./follow-up.js";

const stepsBeforeTurn: Step[] = ["await-after", "draft", "wait", "prepare", "await-paths", "turn"];

/** Whether the task's agent is running, or has a turn coming with no further command. */
function isListening(task: Task): boolean {
  if (task.stopped) return false;
  if (task.turn) return task.supervisor !== undefined;
  const step = nextStep({ ...task, isBehind: undefined });
  return (task.supervisor !== undefined || isDueInBackground(task)) && stepsBeforeTurn.includes(step);
}

function requireAgent({ id, agent, phase, question }: Task): void {
  if (agent) return;
  const hint =
    phase === "landed"
      ? "Start a new task with `ambit start`."
      : question === undefined
        ? `Tell the agent that you started yourself, or give the task one: ambit resume ${id} "MESSAGE" --agent NAME`
        : `Answer its question: ambit resume ${id} "ANSWER"`;
  throw new UserError("no-agent", `${id} has no agent that Ambit runs, so nobody would hear the message.`, [hint]);
}

/** Records the message, and takes the task out of the queue. */
async function record(tx: Transaction, task: Task, text: string): Promise<void> {
  const { id, phase, question } = task;
  await tx.append(id, "message.sent", { id: newId("m-"), text: redact(text), answers: question });
  if (phase === "landing") await tx.append(id, "task.returned", { kind: "withdrawn" });
  await unhold(tx, task, "its agent was told what to do");
}

/**
 * Makes a turn due in the background. A command that is checking or landing the task may give it that turn itself.
 * If that command ends first, the supervisor does.
 */
async function scheduleTurn(tx: Transaction, task: Task, agent: Agent | undefined, checkout: string): Promise<void> {
  const { id, supervisor, stopped, turn } = task;
  if (stopped && turn)
    throw new UserError("task-busy", `The agent of ${id} was stopped, and has not ended yet.`, [
      `Tell it again after: ambit wait ${id}`,
    ]);
  await tx.append(id, "task.resumed", { feedback: feedbackFor(task), agent: agent && withoutSecrets(agent) });
  if (!task.background) await tx.append(id, "task.detached", { checkout });
  if (!supervisor) await beginSupervising(tx, id);
  // This clears `stopped`.
  else if (stopped) await tx.append(id, "task.supervised", { process: supervisor });
}

function whenHeard(before: Task): string {
  const { id, name, turn, guard, phase, turns } = before;
  const label = name ? `${name} (${id})` : id;
  if (!isListening(before) && phase !== "waiting")
    return phase === "landing"
      ? `Told ${label}, and took it out of the queue. Its agent gets another turn first.`
      : `Told ${label}. Its agent gets a turn for this, in the background.`;
  if (!turn) return `Told ${label}. Its agent hears this in its ${turns === 0 ? "first" : "next"} turn.`;
  return guard
    ? `Told ${label}. Its agent hears this at its next step, or else in another turn.`
    : `Told ${label}. Its agent is running, and hears this in another turn at the latest.`;
}

async function told(ctx: Context, before: Task): Promise<Success> {
  const { id } = before;
  const task = await ctx.repo.store.task(id);
  const until = before.turn || isElsewhere(task, ctx.repo.team) ? undefined : await pausedUntil(ctx.repo, task.agent);
  const pause = until ? ` A usage limit pauses it until ${describeTime(until)}.` : "";
  return {
    outcome: isListening(before) ? "ok" : "started",
    task: await summarize(ctx.repo.store, task),
    message: whenHeard(before) + pause,
    options: [taskOption("wait", id, "Wait until it has ended or needs you")],
  };
}

/** Returns undefined if the task has changed in a way that needs another look. */
async function tellOpen(ctx: Context, found: Task, message: string): Promise<Success | undefined> {
  const { repo } = ctx;
  const { id } = found;
  let agent: Agent | undefined;
  if (!isListening(found)) {
    requireHere(found, repo.team, `tell ${id} "MESSAGE"`);
    // The process that has the task knows a command that was stored without its secrets.
    if (!(found.supervisor && found.agent?.redacted)) agent = await agentFor(ctx, found, {});
    if (!found.supervisor && !found.turn) await ensureReconciliation(ctx, id);
  }
  const hasChanged = (task: Task) => hasEnded(task) || (isListening(found) && !isListening(task));
  const before = await whenUnpinned(ctx, found, async (tx, task) => {
    if (hasChanged(task)) return;
    await record(tx, task, message);
    if (!isListening(task)) await scheduleTurn(tx, task, agent, repo.checkout);
  });
  if (hasChanged(before)) return undefined;

  // Another call in this process may have the task. A hand-off would take it away from that call.
  if (!isListening(before) && !isThisProcess(before.supervisor)) await handOff(ctx, { [id]: { agent, message } });
  if (redact(message) !== message && (isListening(before) || before.supervisor))
    ctx.output.note(
      "The message seems to hold a secret. Ambit stores no secret, so the agent may hear it without that.",
    );
  return told(ctx, before);
}

/** Gives a person's message to a task's agent, as soon as that can hear it. */
export async function tell(ctx: Context, request: TellRequest): Promise<Success> {
  requirePerson(ctx.caller, "tell a task's agent something");
  const named = await findTask(ctx, request.task);
  // Do not pay for an agent to add to a pull request that has ended.
  await pollPullRequests(ctx, [named], 0);
  for (;;) {
    const now = await ctx.repo.store.task(named.id);
    // An agent that changed nothing has often asked something in its closing words.
    if (now.phase === "released" && !now.wasEmpty) throw endedError(now);
    const task = await latestOf(ctx.repo.store, now);
    requireAgent(task);
    const outcome = await (hasEnded(task) ? followUp : tellOpen)(ctx, task, request.message);
    if (outcome) return outcome;
  }
}
