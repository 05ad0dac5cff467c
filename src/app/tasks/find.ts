import { belongsToOtherSession } from "../../agents/sessions.js";
import { UserError } from "../../base/errors.js";
import { listSome, shorten } from "../../base/words.js";
import type { Caller } from "../../context/caller.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Card } from "../../model/cards/card.js";
import { hasEnded, type Task, taskRef } from "../../model/task.js";
import { faultOfName, nameSubject } from "../../model/task-parts/names.js";
import type { Reader } from "../../store/reader.js";

/** The open task with this name, else the newest. Older ones are read too, since a landed task can be reopened. */
export async function taskNamed(reader: Reader, name: string, maxRead = 20): Promise<Task | undefined> {
  if (faultOfName(name.normalize())) return undefined;
  let newest: Task | undefined;
  for (const event of (await reader.events({ subject: nameSubject(name), last: maxRead })).reverse()) {
    const task = event.type === "name.given" ? await reader.task(event.data.task) : undefined;
    if (task && !hasEnded(task)) return task;
    newest ??= task;
  }
  return newest;
}

async function findUnique<View extends "tasks" | "cards">(repo: Repo, view: View, name: string) {
  const [noun, prefix, list] =
    view === "tasks" ? (["task", "t-", "ambit status"] as const) : (["card", "K-", "ambit cards"] as const);
  const rest = name.toLowerCase().replace(new RegExp(`^${prefix}`, "i"), "");
  const [found, ...others] = rest || name.includes("-") ? await repo.store.startingWith(view, prefix + rest) : [];
  if (!found)
    throw new UserError(`no-such-${noun}`, `There is no ${noun} "${shorten(name, 60)}".`, [`List them with: ${list}`]);
  if (others.length === 0) return found;
  throw new UserError(`ambiguous-${noun}`, `"${name}" could be ${listSome([found, ...others].map(({ id }) => id))}.`, [
    "Give more of the id.",
  ]);
}

/** Returns the caller's task, from the current workspace, the agent's environment, or the session. */
export function ownTaskId({ here, actor, session }: Caller): string | undefined {
  return here?.task ?? actor.task ?? session?.tasks.at(-1);
}

export async function findTask({ repo, caller }: Context<"repo" | "caller">, name = ownTaskId(caller)): Promise<Task> {
  if (name !== undefined) return (await taskNamed(repo.store, name)) ?? findUnique(repo, "tasks", name);
  throw new UserError("no-task", "No task was named, and this folder is not a task's workspace.", [
    "Name one. They are listed by: ambit status",
  ]);
}

export function findCard(repo: Repo, name: string): Promise<Card> {
  return findUnique(repo, "cards", name);
}

/** Finds a task for a command that changes it. An agent may change only its own task and tasks that it requested. */
export async function findOwnTask(ctx: Context<"repo" | "caller">, name?: string): Promise<Task> {
  const task = await findTask(ctx, name);
  const { kind, task: agent } = ctx.caller.actor;
  if (kind === "person") return task;
  if (
    agent
      ? agent === task.id || agent === task.requestedBy.task
      : !task.agent && !belongsToOtherSession(ctx.repo.stateDir, ctx.caller.session, task.id)
  )
    return task;
  throw new UserError(
    "person-only",
    `${agent ? `The agent of ${agent}` : "An agent"} may not change another task (${task.id}).`,
    ["Leave that to a person, or ask with --escalate."],
  );
}

export function requirePerson({ actor }: Caller, what: string): void {
  if (actor.kind === "person") return;
  throw new UserError("person-only", `Only a person may ${what}, and this is an agent.`, [
    "Tell the user what you need, and why.",
  ]);
}

export function endedError(task: Task): UserError {
  const saved = task.saved ? [`Its work is saved: git show ${taskRef(task.id, "work")}`] : [];
  return new UserError(
    task.phase === "landed" ? "landed" : "released",
    `${task.id} has ${task.phase === "landed" ? "landed" : "been released"}.`,
    [...saved, "Start a new task with `ambit run` or `ambit claim`."],
  );
}

export function requireOpen(task: Task): void {
  if (hasEnded(task)) throw endedError(task);
}

export function requireGranted(task: Task): void {
  if (task.phase === "released") throw endedError(task);
  if (task.phase !== "waiting" && (task.phase !== "held" || task.claim !== "none")) return;
  throw new UserError("not-started", `${task.id} has not been granted its paths yet.`, [
    `See what it waits for: ambit show ${task.id}`,
  ]);
}

/** Finds a task that the caller may change, and that has been granted a claim. */
export async function findHolder(ctx: Context<"repo" | "caller">, name: string | undefined): Promise<Task> {
  const task = await findOwnTask(ctx, name);
  requireOpen(task);
  requireGranted(task);
  return task;
}
