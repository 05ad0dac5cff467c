import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describeState, quoted } from "../../model/describe/task.js";
import type { Success, TaskSummary } from "../../model/outcome.js";
import { awaitsParent, canBeTold, runsInBackground } from "../../model/stack/facts.js";
import { withAncestors } from "../../model/stack/family.js";
import { hasEnded, type Task } from "../../model/task.js";
import { taskOption } from "../tasks/options.js";
import { summarize } from "../tasks/summary.js";

/** The outcome of a task that is cleared to land. Its options are about the tasks that hold the stack up. */
export async function queuedBehindParents(
  { repo }: Context<"repo">,
  task: Task,
  summary: TaskSummary,
): Promise<Success> {
  const ancestors = withAncestors([task], await repo.store.openTasks()).filter(({ id }) => id !== task.id);
  const awaited = ancestors.filter((ancestor) => !awaitsParent(ancestor));
  const names = listSome(ancestors.map(({ id }) => id));
  return {
    outcome: "queued",
    task: summary,
    message: [
      task.land === "pr"
        ? `${task.id} is not pushed yet: ${describeState(task)}. ${runsInBackground(task) ? "It goes on by itself." : `After that: ambit land ${task.id}`}`
        : `${task.id} is cleared to land, and has not landed yet. It is checked and lands by itself, with ${names}.`,
      ...awaited.map((ancestor) => `${ancestor.id}: ${describeState(ancestor)}`),
    ].join("\n"),
    outside: task.outside.paths,
    options: awaited.slice(0, 3).map(({ id }) => taskOption("show", id, `See what ${id} needs`)),
  };
}

export async function noteLandedChildren({ repo, output }: Context<"repo" | "output">, task: Task): Promise<void> {
  const children = await Promise.all((task.children ?? []).map((id) => repo.store.task(id)));
  const landed = children.filter(({ phase }) => phase === "landed").map(({ id }) => id);
  if (landed.length > 0) output.note(`Built on ${task.id}, and landed too: ${listSome(landed)}.`);
  for (const child of children.filter((it) => !hasEnded(it) && it.verdict?.kind === "check-failed"))
    output.note(`${child.id} was built on ${task.id}, and failed a check. See why: ambit show ${child.id}`);
}

/** Says what becomes of the children of a task that was released. */
export async function noteOrphans({ repo, output }: Context<"repo" | "output">, task: Task): Promise<void> {
  const children = await Promise.all((task.children ?? []).map((id) => repo.store.task(id)));
  for (const child of children.filter((it) => !hasEnded(it))) {
    const next = canBeTold(child) ? "Its agent is told what is gone" : "It then needs a person";
    output.note(`${child.id} was built on ${task.id}, and keeps only its own change. ${next}: ambit show ${child.id}`);
  }
}

/** Names the tasks that were built on this one, directly or not, and whose work is open or has landed. */
export async function noteBuiltOn({ repo, output }: Context<"repo" | "output">, task: Task): Promise<TaskSummary[]> {
  const ids = new Set(task.children);
  const found: TaskSummary[] = [];
  for (const id of ids) {
    const child = await repo.store.task(id);
    for (const next of child.children ?? []) ids.add(next);
    if (child.phase !== "released" && !child.undoneBy) found.push(await summarize(repo.store, child));
  }
  const line = ({ id, intent, phase }: TaskSummary) =>
    `  ${id} (${phase === "landed" ? "landed" : "not landed"}): ${quoted(intent)}`;
  if (found.length > 0)
    output.note(
      [
        `These tasks were built on ${task.id}, and may need its work. An undo leaves them as they are:`,
        ...found.map(line),
      ].join("\n"),
    );
  return found;
}
