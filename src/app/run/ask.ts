import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { fileCard, unhold } from "../../store/cards.js";
import { renewClaim } from "../../store/claims.js";
import { report } from "../proposals/report.js";
import { findHolder, requireOpen } from "../tasks/find.js";

/** Holds a task for a decision that its agent should not make. */
export async function ask(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: OneTask & { question: string },
): Promise<TaskOutcome> {
  const { id } = await findHolder(ctx, request.task);
  await ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    requireOpen(task);
    if (task.phase === "landing")
      throw new UserError("task-busy", `${id} is in the queue.`, [`Take it out first: ambit stop ${id}`]);
    await unhold(tx, task, "its agent asked a question");
    await fileCard(tx, id, { kind: "question", text: redact(request.question) });
    await renewClaim(tx, id, ctx.settings.rules);
  });
  if (ctx.caller.actor.kind === "agent")
    ctx.output.note("End your turn now. Your work is kept, and you will be given the answer.");
  return report(ctx, await ctx.repo.store.task(id));
}
