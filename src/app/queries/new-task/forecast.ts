import type { Context } from "../../../context/context.js";
import type { Forecast } from "../../../model/board.js";
import { describePlace } from "../../../model/describe/stack.js";
import { depthOf } from "../../../model/stack/family.js";
import { canStart, Line, type Waiter } from "../../../model/stack/line.js";
import type { Task } from "../../../model/task.js";
import { blockersOf } from "../../claims/refusal.js";
import { readScope } from "../../claims/scopes.js";
import { meets } from "../../claims/stack/offer.js";
import { scopeEntries, summarize } from "../../tasks/summary.js";
import { targetName } from "../../tasks/target.js";

const maxShown = 10;

/** Says whom `start` with this scope would wait for or stack on. It records nothing. */
export async function forecast(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { write: string; land?: Task["land"] },
): Promise<Forecast> {
  const { repo, settings, caller } = ctx;
  const destination = { target: await targetName(ctx), land: request.land ?? settings.config.land };
  const origin = { ...destination, place: caller.place, asker: caller.actor.kind };
  const scope = await readScope(ctx, { write: request.write.split("\n") }, origin);
  const waiter: Waiter = { ...destination, scope, stack: { checkout: repo.checkout } };
  const open = await repo.store.openTasks();
  const found = new Line(open, settings.rules).placeOf(waiter);
  const parents: Task[] = [];
  for (const lender of found.lenders) if (await meets(ctx, lender, scope)) parents.push(lender);
  const isTooDeep = parents.length > 0 && depthOf(parents, open) >= settings.config.stackDepth;
  const stackWait = { kind: "depth" as const, key: "", tasks: parents.map(({ id }) => id) };
  const place = isTooDeep ? { ...found, stackWait } : found;
  const start = parents.length > 0 ? "It starts on top of work that has not landed yet." : "Nothing is in its way.";
  return {
    outcome: "ok",
    message: canStart(place) ? start : describePlace(place, waiter).text,
    scope: scopeEntries(scope),
    waitsFor: await blockersOf(ctx, place.blockers.slice(0, maxShown)),
    stacksOn: await Promise.all(parents.slice(0, maxShown).map((parent) => summarize(repo.store, parent))),
  };
}
