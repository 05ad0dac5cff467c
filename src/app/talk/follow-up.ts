import type { Context } from "../../context/context.js";
import { requireIdentity } from "../../git/repository.js";
import type { Success } from "../../model/outcome.js";
import { hasEnded, type Task } from "../../model/task.js";
import type { Reader } from "../../store/reader.js";
import { handOff } from "../background/hand-off.js";
import { decide } from "../claims/decide.js";
import { taskRequest } from "../run/request.js";
import { agentFor } from "../run/resume.js";
import { started } from "../run/started.js";
import { taskNamed } from "../tasks/find.js";
import { taskOption } from "../tasks/options.js";
import { requireBranch } from "../tasks/target.js";

/** The task that has a landed task's conversation now: its last follow-up, or else itself. */
export async function latestOf(reader: Reader, task: Task): Promise<Task> {
  return hasEnded(task) && task.followedBy ? latestOf(reader, await reader.task(task.followedBy)) : task;
}

/**
 * Starts a task with the scope, the agent and the name of one that has ended. Returns undefined if another command has
 * just done so.
 */
export async function followUp(ctx: Context, followed: Task, intent: string): Promise<Success | undefined> {
  const { repo } = ctx;
  const { target, scope, land, leaseMs, name } = followed;
  const agent = await agentFor(ctx, followed, {});
  await Promise.all([requireBranch(repo, target), requireIdentity(repo.git, repo.location.settings)]);
  const request = {
    ...taskRequest(ctx, { intent, land }, target, scope, agent),
    leaseMs,
    follows: followed.id,
    background: { checkout: repo.checkout },
    stack: { checkout: repo.checkout },
  };
  const id = await repo.transact(async (tx) => {
    const now = await tx.task(followed.id);
    if (!hasEnded(now) || now.followedBy !== followed.followedBy) return undefined;
    const holder = name === undefined ? undefined : await taskNamed(tx, name);
    const wanted = { ...request, name: holder?.id === now.id ? name : undefined };
    const decision = await decide(tx, wanted, ctx.settings.rules, "stack");
    if (decision.kind !== "accepted") throw new Error("A request that waits was refused.");
    await tx.append(now.id, "task.followed", { by: decision.id });
    return decision.id;
  });
  if (!id) return undefined;
  await handOff(ctx, { [id]: { intent, agent } });
  const outcome = await started(ctx, id);
  return {
    ...outcome,
    message: `${followed.id} has ended, so this is a follow-up with its scope. ${outcome.message}`,
    options: [taskOption("wait", id, "Wait until it has ended or needs you")],
  };
}
