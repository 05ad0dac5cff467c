import { parseDuration } from "../../base/duration.js";
import { UserError } from "../../base/errors.js";
import { newId } from "../../base/ids.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { ResumeRequest } from "../../model/requests.js";
import { type Agent, hasEnded, type Task } from "../../model/task.js";
import { unhold } from "../../store/cards.js";
import { findCollisions, grant, renewClaim } from "../../store/claims.js";
import { earlierTasks } from "../claims/after.js";
import { leaseLost } from "../claims/lease-lost.js";
import { refusal } from "../claims/refusal.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { chooseAgent, lostCommand, withoutSecrets } from "../tasks/agent.js";
import { findOwnTask, requireOpen, requirePerson } from "../tasks/find.js";
import { option, taskOption } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { summaryOf } from "../tasks/summary.js";
import { beginSupervising, isRunning, isSupervised } from "../tasks/supervision/supervise.js";
import { drive } from "./driver.js";
import { feedbackFor } from "./repair.js";
import type { Runner } from "./request.js";
import type { Instructions } from "./turn.js";

/** A task that ran in the sandbox stays in it. */
export async function agentFor(
  ctx: Context<"repo" | "settings" | "caller">,
  { id, agent }: Task,
  request: ResumeRequest,
): Promise<Agent | undefined> {
  const runOptions = { sandbox: request.sandbox ?? agent?.sandbox, interactive: request.interactive };
  const timeoutMs = parseDuration(request.timeout ?? "") ?? agent?.timeoutMs;
  if (request.agent !== undefined || request.command?.length)
    return chooseAgent(ctx, { ...request, ...runOptions }, timeoutMs);
  if (agent?.redacted) throw lostCommand(id);
  return (
    agent &&
    chooseAgent(
      ctx,
      { agent: agent.name, command: agent.argv, shell: agent.shell, from: agent.from, ...runOptions },
      timeoutMs,
    )
  );
}

function wasNeverGranted({ phase, claim }: Task): boolean {
  return phase === "waiting" || claim === "none";
}

function requireIdle(task: Task): void {
  requireOpen(task);
  if (!isSupervised(task) && !isRunning(task) && task.phase !== "landing") return;
  const doing = task.phase === "landing" ? "in the queue" : `running (pid ${(task.supervisor ?? task.turn)?.pid})`;
  throw new UserError("task-busy", `${task.id} is ${doing}.`, [
    `Stop it first, which keeps its work: ambit stop ${task.id}`,
  ]);
}

/** Runs a task's agent again in its workspace, or starts a task that was never granted. */
export async function resume(ctx: Context, request: ResumeRequest, runner?: Runner): Promise<TaskOutcome> {
  const named = await findOwnTask(ctx, request.task);
  const { id } = named;
  if (!hasEnded(named)) requireHere(named, ctx.repo.team, `resume ${id}`);
  // Do not pay for an agent to add to a pull request that has ended.
  const found = (await pollPullRequests(ctx, [named], 0)) ? await ctx.repo.store.task(id) : named;
  requireIdle(found);
  if (found.heldBy) requirePerson(ctx.caller, "resume a held task");
  if (found.question !== undefined && !request.message) {
    throw new UserError("usage", `${id} waits for an answer to: ${found.question}`, [
      `Give it: ambit resume ${id} "ANSWER"`,
    ]);
  }
  const agent = await agentFor(ctx, found, request);
  if (
    !agent &&
    (request.detach ||
      (!wasNeverGranted(found) && found.question === undefined && found.workspace && found.phase !== "working"))
  ) {
    throw new UserError("no-agent", `${id} has no agent that Ambit can run again.`, [
      `Give it one: ambit resume ${id} -- COMMAND`,
      `Or work in its workspace, then: ambit land ${id}`,
    ]);
  }
  return resumeTask(ctx, found, { agent, message: request.message }, request.wait, runner);
}

export async function resumeTask(
  ctx: Context,
  found: Task,
  instructions: Instructions,
  wait = false,
  runner?: Runner,
): Promise<TaskOutcome> {
  const { rules } = ctx.settings;
  const { id } = found;
  const { agent, message } = instructions;
  const isNew = wasNeverGranted(found);
  requireHere(found, ctx.repo.team, `resume ${id}`);
  await ensureReconciliation(ctx, id);

  const blocked = await ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    requireIdle(task);
    // The supervisor grants a task itself. One that stacks, comes after others or has no scope yet joins the queue later.
    const isLater =
      isNew && (runner !== undefined || task.stack !== undefined || task.needsDraft || Boolean(task.after?.length));
    const found = isLater
      ? []
      : isNew
        ? await findCollisions(tx, task.target, { id, scope: task.scope, standing: { kind: "holder" } }, rules)
        : await renewClaim(tx, id, rules);
    if (found.length > 0 && !(isNew && wait)) return found;
    await tx.append(id, "task.resumed", {
      message: message && redact(message),
      messageId: message && agent ? newId("m-") : undefined,
      feedback: agent && feedbackFor(task),
      agent: agent && withoutSecrets(agent),
    });
    await unhold(tx, task, "resumed");
    await beginSupervising(tx, id);
    const { open, failed, frozen } = await earlierTasks(tx, task);
    const pending = [...frozen, ...open].filter((it) => !failed.includes(it));
    if (failed.length > 0) await tx.append(id, "after.set", { tasks: pending.map((it) => it.id) });
    if (isNew && !isLater && found.length === 0) await grant(tx, id, task.leaseMs);
    return undefined;
  });
  if (!blocked) return (runner ?? drive)(ctx, id, instructions);
  if (!isNew) return leaseLost(ctx, id, blocked);
  const options = [
    option("wait", ["resume", id, "--wait"], "Start automatically when the paths are free"),
    taskOption("release", id, "Release it"),
  ];
  return {
    ...(await refusal(ctx, `${id} is still not granted.`, found.scope, blocked, options)),
    task: await summaryOf(ctx.repo.store, id),
  };
}
