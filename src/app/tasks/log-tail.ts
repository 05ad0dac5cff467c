import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { UserError } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { shorten } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { taskFile } from "../../context/repo.js";
import type { LogTail } from "../../model/board.js";
import { findTask } from "./find.js";

const maxTailBytes = 64 * 1024;

/** Returns the last whole lines of a log as plain text, or undefined if the file does not exist. */
export async function tailOf(file: string): Promise<{ text: string; cut: boolean } | undefined> {
  const size = statOf(file)?.size;
  if (size === undefined) return undefined;
  const start = Math.max(0, size - maxTailBytes);
  const tail = await text(createReadStream(file, { start }));
  const whole = start > 0 ? tail.slice(tail.indexOf("\n") + 1) || tail : tail;
  return { text: stripVTControlCharacters(whole), cut: start > 0 };
}

export async function logTail(
  ctx: Context<"repo" | "caller">,
  request: { task: string; name: string },
): Promise<LogTail> {
  const { id } = await findTask(ctx, request.task);
  // The folder also holds the prompt, which is not redacted.
  const tail = /^(setup|turn-\d+)\.log$/.test(request.name) && (await tailOf(taskFile(ctx.repo, id, request.name)));
  if (tail) return { outcome: "ok", message: "", ...tail };
  throw new UserError("no-such-log", `${id} has no log "${shorten(request.name, 60)}" on this machine.`, [
    `Its logs are listed by: ambit show ${id}`,
  ]);
}
