import * as z from "zod/mini";
import { messageOf, UserError } from "../base/errors.js";
import { shorten } from "../base/words.js";
import { parseToml, table, text, texts, validate } from "./document.js";

const maxTasks = 1000;

const taskSchema = table({
  name: z.optional(text),
  intent: z
    .string("is missing, or is not text in quotes")
    .check(
      z.trim(),
      z.minLength(1, "must not be empty"),
      z.maxLength(100_000, "is too long: the limit is 100000 characters"),
      z.regex(/^[^\0]*$/, "must not contain a NUL"),
    ),
  write: z.optional(texts),
  share: z.optional(texts),
  read: z.optional(texts),
  command: z.optional(text),
  agent: z.optional(text),
  after: z.optional(texts),
});

const planSchema = table({
  tasks: z
    .array(z.unknown(), "is missing: begin each task with [[tasks]]")
    .check(z.minLength(1, "is empty"), z.maxLength(maxTasks, `has more than the limit of ${maxTasks}`)),
});

export interface PlannedTask extends Omit<z.output<typeof taskSchema>, "after"> {
  /** The task's name, or else the start of its intent. */
  label: string;
  /** The indexes of the tasks that must land first. */
  after: number[];
}

function parseJson(source: string, file: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new UserError("bad-plan", `${file} is not valid JSON in UTF-8: ${messageOf(error)}`, [
      "Fix the file, and try again.",
    ]);
  }
}

function requireNoCycle(tasks: PlannedTask[], file: string): void {
  const done = new Set<number>();
  const visit = (index: number, trail: number[]) => {
    if (done.has(index)) return;
    if (trail.includes(index)) {
      const cycle = [...trail.slice(trail.indexOf(index)), index].map((at) => `"${tasks[at]?.label}"`).join(" after ");
      throw new UserError("bad-plan", `${file} has a cycle: ${cycle}.`, [
        "Take one of those names out of its `after`.",
      ]);
    }
    for (const earlier of tasks[index]?.after ?? []) visit(earlier, [...trail, index]);
    done.add(index);
  };
  for (const index of tasks.keys()) visit(index, []);
}

/** Parses a plan file: TOML, or JSON of the same shape. */
export function parsePlan(source: string, file: string): PlannedTask[] {
  const isJson = /\.json$/i.test(file) || source.trimStart().startsWith("{");
  const plan = validate(
    planSchema,
    isJson ? parseJson(source, file) : parseToml(source, file, "bad-plan"),
    file,
    "bad-plan",
  );
  const read = plan.tasks.map((task, index) => {
    const name = (task as { name?: unknown } | null)?.name;
    return validate(
      taskSchema,
      task,
      `task ${typeof name === "string" ? `"${name}"` : index + 1} of ${file}`,
      "bad-plan",
    );
  });

  const names = read.map(({ name }) => name?.normalize());
  const indexOf = (name: string) => names.indexOf(name.normalize());
  const tasks = read.map((task, index): PlannedTask => {
    const label = task.name ?? shorten(task.intent, 40);
    const refuse = (fact: string, hint: string) =>
      new UserError("bad-plan", `Task "${label}" of ${file} ${fact}.`, [hint]);
    if (task.name !== undefined && indexOf(task.name) < index)
      throw refuse("has the same name as an earlier task", "Give each task a name of its own.");
    if (task.command !== undefined && task.agent !== undefined)
      throw refuse("has both a command and an agent", "Keep one of them.");
    const unknown = task.after?.find((name) => indexOf(name) < 0);
    if (unknown !== undefined)
      throw refuse(
        `comes after "${unknown}", but no task has that name`,
        `The names are: ${names.filter(Boolean).join(", ") || "none"}`,
      );
    return { ...task, label, after: (task.after ?? []).map(indexOf) };
  });
  requireNoCycle(tasks, file);
  return tasks;
}
