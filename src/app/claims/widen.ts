import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Output } from "../../context/output.js";
import { describeScope, quoted } from "../../model/describe/task.js";
import { collisions, freePart, notCoveredBy, type Wanted } from "../../model/grants.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask, WidenRequest } from "../../model/requests.js";
import { canBeCarried } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { labelsOf } from "../../model/violation.js";
import { patternsOf } from "../../scope/describe.js";
import type { Scope } from "../../scope/region.js";
import { currentClaims, findCollisions, renewClaim } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { withClaimTrailer } from "../tasks/claim-trailer.js";
import { findHolder, requireOpen } from "../tasks/find.js";
import { changesOf } from "../tasks/inspect.js";
import { option, relativePattern, scopeFlags } from "../tasks/options.js";
import { sharersAtWork } from "../tasks/stack/at-work.js";
import { findStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { canTakeHandOver } from "./decide.js";
import { leaseLost } from "./lease-lost.js";
import { noteMissedWork } from "./missed-work.js";
import { recordRefusal, refusal } from "./refusal.js";
import { readScope } from "./scopes.js";
import { finishOptions, isConfined, orEndYourTurn, whenLent } from "./widen-options.js";

const maxEntries = 10_000;

/** Returns the existing changes that these entries would cover. Widening does not excuse those changes. */
export async function changesCoveredBy(
  ctx: Context<"repo" | "settings" | "output">,
  task: Task,
  entries: Scope,
): Promise<string[]> {
  const changes = await changesOf(ctx, task);
  const before = await findStrays(ctx, task, changes);
  const after =
    before.length > 0 ? labelsOf(await findStrays(ctx, { ...task, scope: [...task.scope, ...entries] }, changes)) : [];
  return labelsOf(before).filter((label) => !after.includes(label));
}

export async function addToScope(
  tx: Transaction,
  task: Task,
  entries: Scope,
  why: string,
  unexcused: string[],
): Promise<string[]> {
  if (task.scope.length + entries.length > maxEntries) {
    throw new UserError("limit", `A claim may grow to ${maxEntries} entries.`, [
      "Name a directory instead of its files.",
    ]);
  }
  await tx.append(task.id, "claim.widened", { entries, why, unexcused });
  return unexcused;
}

export function noteUnexcused(output: Output, unexcused: string[]): void {
  if (unexcused.length > 0)
    output.note(
      `${listSome(unexcused)} had changed before this widening, which does not excuse it. A person will have to allow it.`,
    );
}

export async function readWidening(ctx: Context<"repo" | "settings" | "caller" | "output">, request: WidenRequest) {
  const { place } = ctx.caller;
  const held = await findHolder(ctx, request.task);
  const { id, target, holder } = held;
  requireHere(held, ctx.repo.team, `widen ${id} -w PATTERN --why TEXT`);
  const why = redact(request.why);
  const scope = await readScope(ctx, request, { target, land: held.land, place, asker: ctx.caller.actor.kind });
  return { id, target, holder, why, scope };
}

export async function widen(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: WidenRequest,
): Promise<TaskOutcome> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const { place } = ctx.caller;
  const { id, target, holder, why, scope } = await readWidening(ctx, request);
  const before = await store.task(id);
  const changed = await changesCoveredBy(ctx, before, scope);
  const added = before.sharesWith ? notCoveredBy(before.scope, scope, rules, { sameMode: true }) : [];
  const sharers = added.length > 0 && (await (await import("./stack/shared.js")).sharersInTheWay(ctx, before, added));
  const wanted: Wanted = { id, scope, standing: { kind: "holder" } };
  const result = await ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    requireOpen(task);
    const lost = await renewClaim(tx, id, rules);
    if (lost.length > 0) return { lost };
    // Do not request entries that the task already holds: another task may have claimed them for reading since.
    const fresh = tx.search(() => notCoveredBy(task.scope, scope, rules, { sameMode: true }));
    const holders = await findCollisions(tx, target, { ...wanted, scope: fresh }, rules);
    const open = sharers ? await tx.openTasks() : [];
    const missed = sharers ? tx.search(() => sharers(task, open)) : [];
    // A task whose resolver is running does not count as at work by itself.
    const atWork = (await sharersAtWork(tx, { ...task, scope: fresh }, rules)).filter(
      ({ phase }) => phase === "reconciling",
    );
    missed.push(...collisions({ scope: fresh, standing: { kind: "holder" } }, atWork, rules));
    const found = [...holders, ...missed].filter(
      (it, at, all) => all.findIndex((other) => other.task.id === it.task.id) === at,
    );
    if (found.length === 0)
      return { unexcused: fresh.length > 0 ? await addToScope(tx, task, fresh, why, changed) : [] };
    await recordRefusal(tx, { from: `${id} (${holder})`, intent: why, target, scope }, found);
    await tx.append(id, "claim.not-widened", { entries: fresh });
    const claims = await currentClaims(tx, target, wanted);
    const inTheWay = missed.map((it): Task => ({ ...it.task, claim: "live", sharesWith: undefined }));
    return { found, free: tx.search(() => freePart(wanted, [...claims, ...inTheWay], rules)) };
  });
  if (result.lost) return leaseLost(ctx, id, result.lost);

  const task = await summaryOf(store, id);
  if (result.found) {
    const typed = (mode: string) =>
      result.free
        .filter((entry) => entry.mode === mode)
        .flatMap(patternsOf)
        .map((pattern) => relativePattern(place, pattern));
    const free = scopeFlags({ write: typed("write"), share: typed("share"), read: typed("read") });
    const again = ["widen", id, ...scopeFlags(request), "--why", why, "--wait"];
    const canHandOver = canTakeHandOver(result.found) && !isConfined(ctx.caller, before);
    const canWait = canBeCarried(before);
    if (request.wait && !canWait) ctx.output.note(`It cannot wait for paths while it is ${before.phase}.`);
    const options = [
      ...(canWait
        ? [option("wait", again, `Get the paths with the holder's work, ${whenLent(before, result.found)}`)]
        : []),
      ...(free.length > 0 ? [option("split", ["widen", id, ...free, "--why", why], "Claim only the free paths")] : []),
      ...(canHandOver
        ? [
            option(
              "hand-over",
              ["claim", why, ...scopeFlags(request), "--hand-over"],
              "Ask the holder to make that change",
            ),
          ]
        : []),
      ...finishOptions(ctx.caller, before),
    ];
    const refused = await refusal(
      ctx,
      `${id} was not widened, and its claim is unchanged.`,
      scope,
      result.found,
      options,
    );
    return { ...refused, message: refused.message + orEndYourTurn(ctx.caller, before), task };
  }
  noteUnexcused(ctx.output, result.unexcused);
  await noteMissedWork(ctx, before, notCoveredBy(before.scope, scope, rules));
  return { outcome: "granted", task, message: `${id} now also holds ${describeScope(scope)}.` };
}

export async function renew(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: OneTask,
): Promise<TaskOutcome> {
  const { id, intent } = await findHolder(ctx, request.task);
  const lost = await ctx.repo.transact((tx) => renewClaim(tx, id, ctx.settings.rules));
  if (lost.length > 0) return leaseLost(ctx, id, lost);
  return {
    outcome: "granted",
    task: await summaryOf(ctx.repo.store, id),
    message: withClaimTrailer(ctx.repo.stateDir, `Renewed the lease of ${id}, ${quoted(intent)}.`, id),
  };
}
