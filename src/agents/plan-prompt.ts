import { scopeAdvice } from "./draft-prompt.js";

export const maxDraftedTasks = 50;

const text = { type: "string" };
const texts = { type: "array", items: text };

export const planAnswerSchema = {
  type: "object",
  properties: {
    tasks: {
      type: "array",
      items: {
        type: "object",
        properties: { name: text, intent: text, write: texts, share: texts, read: texts, after: texts },
        required: ["name", "intent", "write", "share", "read", "after"],
        additionalProperties: false,
      },
    },
  },
  required: ["tasks"],
  additionalProperties: false,
};

export function planPrompt(goal: string, paths: { open: string[]; protected: string[] }): string {
  return `Split a goal into tasks. Do not do the work, and change nothing: only read the code.

The goal:
${goal}

Each task goes to an agent of its own, and they work at the same time. Two tasks that write the same file or declaration
must take turns, so split the goal where the code splits. Each task lands by itself, and must leave the project's checks
passing. Make as many tasks as the goal needs, and at most ${maxDraftedTasks}. Give each the narrowest scope with which it
can be done, its tests included.

- name: short, unique, in lower case with hyphens, such as add-retries.
- intent: all that its agent is told. That agent sees neither the goal nor the other tasks, so spell out the names and
  signatures that tasks must agree on. The first line is a short summary.
${scopeAdvice}
- after: the names of the tasks whose code it needs. Do not list a task only because both write one file.
${paths.open.length > 0 ? `\nOpen to every task, and not to be claimed: ${paths.open.join(", ")}\n` : ""}
Protected, so that no pattern in write or share may cover them: ${paths.protected.join(", ")}
`;
}

/** Each turn is a new conversation, so it gets the first prompt and the earlier answer again. */
function followUp(prompt: string, answer: string, request: string): string {
  return `${prompt}\nYour earlier answer:\n${answer}\n\n${request}\n`;
}

export function correctionPrompt(prompt: string, answer: string, fault: string): string {
  return followUp(prompt, answer, `That answer cannot be used. ${fault}\nAnswer with the whole plan again, corrected.`);
}

export function betterSplitPrompt(prompt: string, answer: string, path: string, names: string[]): string {
  return followUp(
    prompt,
    answer,
    `That plan is valid, but most of it would run one task at a time, because these tasks all need ${path}: ${names.join(", ")}.
Find a better split. For example, claim different declarations of that file, put it under share where a task only adds
a little, or let one task make all changes to it. Do not leave out what a task needs. Answer with the whole plan again.
If there is no better split, repeat it.`,
  );
}
