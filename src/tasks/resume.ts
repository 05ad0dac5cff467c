import { UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { TaskOutcome } from "../model/outcome.js";
import type { ResumeRequest } from "../model/requests.js";
import type { Agent, Task } from "../model/task.js";
import { unhold } from "../store/cards.js";
import { grant, inTheWay, tend } from "../store/claims.js";
import type { Project } from "../workspace/project.js";
import { chooseAgent, withoutSecrets } from "./agent.js";
import { drive } from "./driver.js";
import { findOwnTask, requireOpen, requirePerson } from "./find.js";
import { onTask, option } from "./options.js";
import { ensureReconciliation } from "./reconcile.js";
import { refusal } from "./refusal.js";
import { leaseLost } from "./report.js";
import { summaryOf } from "./summary.js";
import { beginSupervising, isRunning, isSupervised } from "./supervise.js";
import { feedbackFor } from "./turn.js";

function agentFor(project: Project, task: Task, request: ResumeRequest): Agent | undefined {
  if (request.agent !== undefined || request.command?.length) return chooseAgent(project, request);
  if (task.agent?.redacted) {
    throw new UserError("no-agent", `The command of ${task.id} held a secret, which was not stored.`, [
      `Give it again: ambit resume ${task.id} -- COMMAND`,
    ]);
  }
  return task.agent && chooseAgent(project, { agent: task.agent.name, command: task.agent.argv });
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
export async function resume(project: Project, request: ResumeRequest): Promise<TaskOutcome> {
  const { rules } = project;
  const found = await findOwnTask(project, request.task);
  const { id } = found;
  requireIdle(found);
  if (found.heldBy) requirePerson(project, "resume a held task");
  const agent = agentFor(project, found, request);
  const isNew = found.phase === "waiting" || found.claim === "none";
  if (!agent && !isNew && found.workspace && found.phase !== "working") {
    throw new UserError("no-agent", `${id} has no agent of Ambit's to run again.`, [
      `Give it one: ambit resume ${id} -- COMMAND`,
      `Or work in its workspace, then: ambit land ${id}`,
    ]);
  }
  await ensureReconciliation(project, id);

  const blocked = await project.transact(async (tx) => {
    const task = await tx.task(id);
    requireIdle(task);
    const found = isNew
      ? await inTheWay(tx, task.target, { id, scope: task.scope, standing: { kind: "holder" } }, rules)
      : await tend(tx, id, rules);
    if (found.length > 0 && !(isNew && request.wait)) return found;
    await unhold(tx, task, "resumed");
    await tx.append(id, "task.resumed", {
      message: request.message && redact(request.message),
      agent: agent && withoutSecrets(agent),
    });
    await beginSupervising(tx, id);
    if (isNew && found.length === 0) await grant(tx, id, task.leaseMs);
    return undefined;
  });
  if (!blocked)
    return drive(project, id, { agent, message: [feedbackFor(found), request.message].filter(Boolean).join("\n\n") });
  if (!isNew) return leaseLost(project, id, blocked);
  const options = [
    option("wait", ["resume", id, "--wait"], "Start by itself when the paths are free"),
    onTask("release", id, "Give it up"),
  ];
  return {
    ...(await refusal(project, `${id} is still not granted.`, found.scope, blocked, options)),
    task: await summaryOf(project.store, id),
  };
}
