import { newId } from "../../base/ids.js";
import type { Context } from "../../context/context.js";
import { describeScope, quoted } from "../../model/describe/task.js";
import { type Collision, freePart, notCoveredBy, type Wanted, writes } from "../../model/grants.js";
import { isElsewhere } from "../../model/machines.js";
import type { Success } from "../../model/outcome.js";
import type { TaskRequest } from "../../model/task.js";
import { patternsOf } from "../../scope/describe.js";
import { currentClaims } from "../../store/claims.js";
import { summaryOf } from "../tasks/summary.js";
import { addToScope, changesCoveredBy } from "./widen.js";

/** Hands a request over to the first task that blocks it. Returns undefined if that task no longer holds its claim. */
export async function handOver(
  ctx: Context<"repo" | "settings" | "output">,
  request: TaskRequest,
  [first, ...others]: Collision[],
): Promise<Success | undefined> {
  const { rules } = ctx.settings;
  const { id } = (first as Collision).task;
  // Widening must not excuse earlier changes, and only the holder's machine can see those changes.
  const isHere = !isElsewhere((first as Collision).task, ctx.repo.team);
  const changed = isHere ? await changesCoveredBy(ctx, (first as Collision).task, request.scope) : [];
  const added = await ctx.repo.transact(async (tx) => {
    const wanted: Wanted = { id, scope: request.scope, standing: { kind: "in-line" } };
    const claims = await currentClaims(tx, request.target, wanted);
    const holder = await tx.task(id);
    if (holder.claim !== "live") return undefined;
    const entries = isHere
      ? tx.search(() => notCoveredBy(writes(holder.scope), freePart(wanted, claims, rules), rules))
      : [];
    await tx.append(id, "intent.handed-over", {
      id: newId("h-"),
      from: request.holder,
      intent: request.intent,
      wanted: writes(request.scope).flatMap(patternsOf),
    });
    if (entries.length > 0) await addToScope(tx, holder, entries, `handed over: ${quoted(request.intent)}`, changed);
    return entries;
  });
  if (!added) return undefined;

  if (!isHere) ctx.output.note(`${id} works in another clone, so its agent must widen its claim itself.`);
  for (const { task, path } of others) ctx.output.note(`${path} was not added, since ${task.id} has it.`);
  return {
    outcome: "ok",
    task: await summaryOf(ctx.repo.store, id),
    message: [
      `Handed over to ${id}, and no agent was started.${added.length > 0 ? ` Its claim now also covers ${describeScope(added)}.` : ""}`,
      "Its agent receives the intent before the task lands. If that does not happen, a checkpoint keeps the intent: see `ambit cards`.",
    ].join("\n"),
  };
}
