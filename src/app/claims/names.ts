import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";
import { quoted } from "../../model/describe/task.js";
import { hasEnded, type TaskRequest } from "../../model/task.js";
import { faultOfName, nameFrom } from "../../model/task-parts/names.js";
import type { Reader } from "../../store/reader.js";
import { taskNamed } from "../tasks/find.js";

/** Only the id of a task from an earlier release can begin with a valid name. */
async function taskWithIdStarting(reader: Reader, name: string): Promise<string | undefined> {
  if (!/^[0-9a-hjkmnp-tv-z]{1,6}$/i.test(name)) return undefined;
  return (await reader.startingWith("tasks", `t-${name.toLowerCase()}`))[0]?.id;
}

/** Checks the form of a name that a user chose, and returns it as it is stored. */
export function readName(name: string): string {
  const fault = redact(name) === name ? faultOfName(name.normalize()) : "looks like a secret";
  if (!fault) return name.normalize();
  throw new UserError("bad-name", `The name "${shorten(redact(name), 50)}" ${fault}.`, [
    `Choose another, such as: --name ${nameFrom(redact(name))}`,
  ]);
}

export async function requireFreeName(reader: Reader, name: string): Promise<void> {
  const hint = "Choose another name, or leave out --name to have one made.";
  const holder = await taskNamed(reader, name);
  if (holder && !hasEnded(holder))
    throw new UserError("name-taken", `The name "${name}" is taken by ${holder.id}: ${quoted(holder.intent)}`, [
      hint,
      `See that task with: ambit show ${holder.id}`,
    ]);
  const id = await taskWithIdStarting(reader, name);
  if (id) throw new UserError("name-taken", `The name "${name}" is already short for ${id}.`, [hint]);
}

/** Makes a name that no open task has. It takes a few lookups, however many tasks have the same intent. */
export async function makeName(reader: Reader, id: string, { name, intent }: TaskRequest): Promise<string> {
  const stem = name !== undefined && !faultOfName(name) ? name : nameFrom(name ?? intent);
  for (const candidate of [stem, `${stem}-2`, `${stem}-3`]) {
    const holder = await taskNamed(reader, candidate, 1);
    const isFree = (!holder || hasEnded(holder)) && !(await taskWithIdStarting(reader, candidate));
    if (isFree && !faultOfName(candidate)) return candidate;
  }
  return `${nameFrom(stem)}-${id.slice(2)}`;
}
