import { paragraphs } from "../base/words.js";
import { describeReconciliation } from "../model/describe/conflict.js";
import type { HandOver, Task } from "../model/task.js";
import { describeRegion } from "../scope/describe.js";
import type { Mode } from "../scope/region.js";
import { namesIn } from "../scope/symbols.js";

const modeDescriptions: Record<Mode, string> = {
  write: "You may change, and nobody else may",
  share: "You may change, and others may too, so keep the changes small",
  read: "You rely on, and may not change",
};

export interface Brief {
  /** The intent as the user typed it, with no secrets redacted. */
  intent: string;
  /** The latest message from the user, or the latest check failure. */
  message?: string;
  open: string[];
}

function describeHandOver({ intent, from }: HandOver): string {
  return `- ${intent} (from ${from})`;
}

export function workPrompt(task: Task, { intent, message, open }: Brief): string {
  const scope = Object.entries(modeDescriptions).flatMap(([mode, meaning]) => {
    const entries = task.scope.filter((entry) => entry.mode === mode);
    return entries.length > 0 ? [`${meaning}:`, ...entries.map((entry) => `- ${describeRegion(entry)}`)] : [];
  });
  const sections = [
    [intent],
    task.turns > 0 ? ["This task was begun earlier. The work so far is in this folder: go on from there."] : [],
    task.reconciliation ? [describeReconciliation(task.target, task.reconciliation)] : [],
    message ? [message] : [],
    task.handOvers.length > 0
      ? [
          "These need the same files, and were handed over to you. Do them too:",
          ...task.handOvers.map(describeHandOver),
        ]
      : [],
    [`You are task ${task.id}, in a git worktree of your own, while other agents work on the same repository.`],
    [...scope, ...(open.length > 0 ? [`Open to every task: ${open.join(", ")}`] : [])],
    [
      ...(namesIn(task.scope).length > 0
        ? [
            "`file#name` is that declaration alone. In such a file you may also change the imports, and add new declarations.",
          ]
        : []),
      "Any other change is held for a person, and so is a file that you change first and ask for later.",
      'If you need another path, ask before you write: ambit widen -w PATH --why "REASON"',
      'If two intents truly exclude each other, do not choose. Run: ambit ask "QUESTION", and end your turn.',
      "Write nothing outside this folder. You need not commit: when you exit, your work is checked and landed.",
    ],
  ];
  return paragraphs(sections);
}
