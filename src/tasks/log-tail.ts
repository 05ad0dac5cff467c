import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { shorten } from "../base/words.js";
import type { LogTail } from "../model/board.js";
import { type Project, taskFile } from "../workspace/project.js";
import { findTask } from "./find.js";

const longestTail = 64 * 1024;

/** The end of one of a task's logs. */
export async function logTail(project: Project, request: { task: string; name: string }): Promise<LogTail> {
  const { id } = await findTask(project, request.task);
  const file = taskFile(project, id, request.name);
  // The folder also holds the prompt, which is not redacted.
  const size = /^(setup|turn-\d+)\.log$/.test(request.name) ? statOf(file)?.size : undefined;
  if (size === undefined)
    throw new UserError("no-such-log", `${id} has no log "${shorten(request.name, 60)}" on this machine.`, [
      `Its logs are listed by: ambit show ${id}`,
    ]);
  const start = Math.max(0, size - longestTail);
  const tail = await text(createReadStream(file, { start }));
  const whole = start > 0 ? tail.slice(tail.indexOf("\n") + 1) || tail : tail;
  return { outcome: "ok", message: "", text: stripVTControlCharacters(whole), cut: start > 0 };
}
