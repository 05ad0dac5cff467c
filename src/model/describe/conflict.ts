import { listSome, shortId } from "../../base/words.js";
import { parentIds } from "../stack/facts.js";
import type { Task } from "../task.js";
import type { PreparedConflict, PreparedReconciliation } from "../task-state.js";

/** A task's target, and the ids of its parents. */
export interface Incoming {
  target: string;
  parents?: string[];
}

export function incomingOf(task: Task): Incoming {
  return { target: task.target, parents: parentIds(task) };
}

/** What a task's work is merged with, and so what it conflicts with. */
export function describeIncoming({ target, parents = [] }: Incoming): string {
  return parents.length > 0 ? `its base (${target} and the unlanded work of ${listSome(parents)})` : target;
}

/** The two sides of a task's conflict, as lines to show. */
export function describeIntents(
  { current, incoming }: { current: string[]; incoming: string[] },
  { target, parents }: Incoming,
): string[] {
  const where = parents?.length ? `from ${describeIncoming({ target, parents })}` : `already on ${target}`;
  const list = (intents: string[]) => intents.map((intent) => `- ${intent}`);
  return ["Current, this task:", ...list(current), `Incoming, ${where}:`, ...list(incoming)];
}

export function describeConflict({ path, kind, paths, markers, detail }: PreparedConflict): string {
  const others = paths.filter((other) => other !== path);
  return `- ${path}: ${kind}${others.length > 0 ? `, with ${others.join(", ")}` : ""}${markers ? "" : " (no markers)"}${detail ? `. ${detail}` : ""}`;
}

/** Tells an agent how to resolve the conflicts that newer work has left in its own workspace. */
export function describeOpenConflicts(conflicts: PreparedConflict[]): string {
  const decision =
    "A conflict with no markers needs a decision. Put the right content in place and `git add` it, or `git rm` it.";
  return [
    "The newer work in this folder conflicts with the task's own. Resolve that first, so that both hold:",
    ...conflicts.map(describeConflict),
    "Between the markers, the task's side comes first, then the merge base, then the newer work.",
    ...(conflicts.every(({ markers }) => markers) ? [] : [decision]),
  ].join("\n");
}

/** Tells an agent how to resolve a task's conflict. It does not say what to run afterwards. */
export function describeReconciliation(
  incoming: Incoming,
  { intents, conflicts, proposed, accepted }: Omit<PreparedReconciliation, "prompt">,
): string {
  const decisions = [
    "",
    "A conflict with no markers needs a decision, and the current content is only a placeholder.",
    "Put the right content in place, or delete it. To keep it as it is, run `git add PATH`.",
    `Each side's version is at: git show ${shortId(proposed)}:PATH (current), git show ${shortId(accepted)}:PATH (incoming).`,
  ];
  return [
    `This task's work conflicts with what has reached ${describeIncoming(incoming)} since it began. Resolve it so that both intents hold.`,
    "",
    ...describeIntents(intents, incoming),
    "",
    "Conflicts:",
    ...conflicts.map(describeConflict),
    "",
    "Between the markers, the current side comes first, then the merge base, then the incoming side.",
    ...(conflicts.every(({ markers }) => markers) ? [] : decisions),
  ].join("\n");
}
