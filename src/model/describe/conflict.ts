import { shortId } from "../../base/words.js";
import type { PreparedConflict, PreparedReconciliation } from "../task-state.js";

/** The two sides of a task's conflict, as lines to show. */
export function describeIntents(
  { current, incoming }: { current: string[]; incoming: string[] },
  target: string,
): string[] {
  const list = (intents: string[]) => intents.map((intent) => `- ${intent}`);
  return ["Current, this task:", ...list(current), `Incoming, already on ${target}:`, ...list(incoming)];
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
  target: string,
  { intents, conflicts, proposed, accepted }: Omit<PreparedReconciliation, "prompt">,
): string {
  const decisions = [
    "",
    "A conflict with no markers needs a decision, and the current content is only a placeholder.",
    "Put the right content in place, or delete it. To keep it as it is, run `git add PATH`.",
    `Each side's version is at: git show ${shortId(proposed)}:PATH (current), git show ${shortId(accepted)}:PATH (incoming).`,
  ];
  return [
    `This task's work conflicts with what has reached ${target} since it began. Resolve it so that both intents hold.`,
    "",
    ...describeIntents(intents, target),
    "",
    "Conflicts:",
    ...conflicts.map(describeConflict),
    "",
    "Between the markers, the current side comes first, then the merge base, then the incoming side.",
    ...(conflicts.every(({ markers }) => markers) ? [] : decisions),
  ].join("\n");
}
