import { adapterOf } from "../../agents/adapters.js";
import { UserError } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import type { LogTail } from "../../model/board.js";
import { attemptLog } from "../cards/attempt-evidence.js";
import { LogCursor } from "../queries/logs/cursor.js";
import { findCard } from "../tasks/find.js";

const maxLogLength = 200_000;

/** What the resolver said and did in one attempt of a card's current round. */
export async function readAttemptLog(
  ctx: Context<"repo" | "settings">,
  request: { card: string; number: number },
): Promise<LogTail> {
  const { repo, settings } = ctx;
  const { id, task, resolution } = await findCard(repo, request.card);
  const file = resolution && attemptLog(repo, id, resolution.round, request.number);
  if (!file || !statOf(file))
    throw new UserError("no-such-log", `Attempt ${request.number} of ${id} has no log on this machine.`, [
      `Its logs are listed by: ambit cards show ${id}`,
    ]);
  const agent = resolution.agent ?? (await repo.store.get("tasks", task))?.agent;
  const name = (agent ? agent.name : settings.config.agent) ?? "";
  const adapter = adapterOf(settings.config, name);
  const pieces = new LogCursor(file, adapter).read(true);
  const text = pieces.map((piece) => piece.text).join("\n");
  return { outcome: "ok", message: "", text: text.slice(-maxLogLength), cut: text.length > maxLogLength };
}
