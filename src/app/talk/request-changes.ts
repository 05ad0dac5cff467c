import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { ChangeRequest, LineComment } from "../../model/board.js";
import type { Success } from "../../model/outcome.js";
import { maxTextLength } from "../../model/schemas/requests.js";
import { findTask } from "../tasks/find.js";
import { changedSinceRead } from "../tasks/shown.js";
import { tell } from "./tell.js";

function placeOf({ path, line, side, quote = "", isOutdated }: LineComment): string {
  const name = /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
  if (line === undefined) return `${name} (the whole file)`;
  const last = line + quote.split("\n").length - 1;
  const remark = isOutdated ? " (in an earlier version)" : side === "before" ? " (before your change)" : "";
  return `${name}:${last > line ? `${line}-${last}` : line}${remark}`;
}

function describeComment(comment: LineComment, index: number): string {
  const quoted = comment.quote?.split("\n").map((line) => `> ${line}`) ?? [];
  return [`${index + 1}. ${placeOf(comment)}`, ...quoted, comment.text].join("\n");
}

/** One message, in which each comment has its path, its lines and their text. */
function describeChangeRequest({ message, comments }: ChangeRequest): string {
  const guide = comments.length > 0 && 'Answer each comment below. Lines that begin with ">" quote the file.';
  const parts = ["I have reviewed your work, and request changes.", message, guide, ...comments.map(describeComment)];
  return parts.filter(Boolean).join("\n\n");
}

/** Gives a review's comments to the task's agent, as `tell` does. */
export async function requestChanges(ctx: Context, request: ChangeRequest & { task: string }): Promise<Success> {
  if (!request.message && request.comments.length === 0)
    throw new UserError("usage", "There is nothing to send.", ["Write a message, or a comment on a line."]);
  const message = describeChangeRequest(request);
  if (message.length > maxTextLength)
    throw new UserError("limit", `The comments are too long together: the limit is ${maxTextLength} characters.`, [
      "Quote fewer lines, or send them in two parts.",
    ]);
  // A note counts as a review of the latest proposal, so it must not be about an earlier one.
  const { id, proposal } = await findTask(ctx, request.task);
  if (request.proposal !== undefined && request.proposal !== proposal?.commit) throw changedSinceRead(id);
  return tell(ctx, { task: id, message });
}
