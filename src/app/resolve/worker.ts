import { setTimeout as sleep } from "node:timers/promises";
import { parseDuration } from "../../base/duration.js";
import { hasCode, messageOf, toUserError } from "../../base/errors.js";
import { identify } from "../../base/processes.js";
import { redact } from "../../base/redact.js";
import { withHeartbeat } from "../../base/timing.js";
import { count, listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { outputTo } from "../../context/output.js";
import { requireIdentity } from "../../git/repository.js";
import { usualSettings } from "../../landing/target-settings.js";
import { type ConflictCard, isConflictCard, isPullCard, workerSubject } from "../../model/cards/card.js";
import { isCardElsewhere } from "../../model/machines.js";
import type { Several, TaskOutcome } from "../../model/outcome.js";
import type { WorkerRequest } from "../../model/requests.js";
import { fileConflict } from "../../store/cards.js";
import { isBeingWorked } from "../cards/lease.js";
import { failure } from "../proposals/report.js";
import { requirePerson } from "../tasks/find.js";
import { recover } from "../tasks/recover.js";
import { isNewConflict, landResolved, namedResolver } from "./resolve.js";
import { turnsInTheWay } from "./take-turns.js";
import { tryCard } from "./work-card.js";

const pollMs = 500;
const leaseMs = 15_000;
const retryMs = 5000;
const defaultIntervalMs = 60_000;
const maxResults = 100;

/** A worker runs for a long time, so each of its jobs reads the config again, and has notes of its own. */
async function contextForJob(ctx: Context, notes: Set<string>): Promise<Context> {
  const { repo, caller, output, signal } = ctx;
  // A card reads its own target's file, so a broken one on the user's branch must not stop the work.
  const settings = await usualSettings(repo).catch((error) => (hasCode(error) ? ctx.settings : Promise.reject(error)));
  return { repo, settings, caller, output: outputTo(notes, output.progress), signal };
}

/**
 * Works on the backlog of conflict cards until interrupted. With `once`, stops when no card is left that it can take.
 * With `poll`, `afterScan` follows each scan of the pull requests.
 */
export async function worker(
  ctx: Context,
  request: WorkerRequest,
  afterScan: (ctx: Context) => Promise<void>,
): Promise<Several> {
  requirePerson(ctx.caller, "start a worker");
  const { store } = ctx.repo;
  const { signal } = ctx;
  const agent = await namedResolver(ctx, request);
  await requireIdentity(ctx.repo.git, ctx.repo.location.settings);
  const running = new Map<string, Promise<void>>();
  const tried = new Map<string, number>();
  const postponed = new Set<string>();
  const results: TaskOutcome[] = [];

  const work = async (id: string): Promise<TaskOutcome | undefined> => {
    const notes = new Set<string>();
    const own = await contextForJob(ctx, notes);
    const worked = await tryCard(own, id, agent);
    const outcome = worked && (await landResolved(own, worked));
    if (outcome?.task && (await isNewConflict(store, outcome))) {
      const task = outcome.task.id;
      await ctx.repo.transact((tx) => fileConflict(tx, { kind: "task", task }));
    }
    return outcome && { ...outcome, ...(notes.size > 0 && { notes: [...notes] }) };
  };
  const start = async (id: string) => {
    const outcome = await work(id).catch((error) => (signal.aborted ? undefined : failure(toUserError(error))));
    if (outcome) tried.set(id, await store.clock().catch(() => Date.now()));
    running.delete(id);
    if (!outcome) return;
    if (results.push(outcome) > maxResults && !request.once) results.shift();
    ctx.output.progress({ kind: "info", text: outcome.message });
  };
  // A new worker tries every card once, even a paused one, because whoever started it may have fixed the cause.
  const pausesAtStart = new Map((await store.openCards()).map(({ id, resolution }) => [id, resolution?.pause?.until]));
  const isReady = async (card: ConflictCard) => {
    if (isCardElsewhere(card, ctx.repo.team)) return false;
    const { block, pause } = card.resolution;
    const last = tried.get(card.id);
    const isFirstTry = last === undefined && (!pause || pausesAtStart.get(card.id) === pause.until);
    const isDue = isFirstTry || (!request.once && (await store.clock()) >= (pause?.until ?? (last ?? 0) + retryMs));
    const isSkipped = request.skipForks && isPullCard(card) && card.question.subject.fork;
    if (!isDue || isSkipped || block || running.has(card.id) || (await isBeingWorked(store, card))) return false;
    const turns = await turnsInTheWay(ctx, store, card);
    if (turns.length > 0 && !postponed.has(card.id)) {
      postponed.add(card.id);
      const text = `${card.id} waits for ${listSome(turns)}, which is at work on the same paths.`;
      if (request.once) ctx.output.note(text);
      else ctx.output.progress({ kind: "info", text });
    }
    return turns.length === 0;
  };

  const intervalMs = parseDuration(request.interval ?? "") ?? defaultIntervalMs;
  let reported = new Set<string>();
  const scan = async (isFirst: boolean) => {
    const notes = new Set<string>();
    const { syncPulls } = await import("../pulls/pulls.js");
    try {
      const own = await contextForJob(ctx, notes);
      await syncPulls(own);
      await afterScan(own);
    } catch (error) {
      // At the start, throw an error that waiting will not fix. Later, the worker continues with the cards that it has.
      if (isFirst && (request.once || !hasCode(error, "forge-down", "remote-failed", "rate-limited"))) throw error;
      if (!signal.aborted) notes.add(redact(messageOf(error)));
    }
    for (const text of notes) {
      if (request.once) ctx.output.note(text);
      else if (!reported.has(text)) ctx.output.progress({ kind: "info", text });
    }
    reported = notes;
  };
  if (request.poll) await scan(true);
  let scanning: Promise<void> | undefined;
  let scannedAt = Date.now();

  const subject = workerSubject(identify(process.pid));
  const heartbeat = () => ctx.repo.transact((tx) => tx.extendLease(subject, leaseMs));
  await heartbeat();
  await withHeartbeat(leaseMs / 3, heartbeat, async () => {
    if (!request.once)
      ctx.output.progress({ kind: "info", text: "Waiting for conflict cards. Ctrl-C ends the worker." });
    while (!signal.aborted) {
      await recover(ctx);
      if (request.poll && !request.once && Date.now() - scannedAt >= intervalMs) {
        scanning ??= scan(false).finally(() => {
          [scanning, scannedAt] = [undefined, Date.now()];
        });
      }
      for (const card of (await store.openCards()).filter(isConflictCard)) {
        if (running.size < (request.jobs ?? 1) && (await isReady(card))) running.set(card.id, start(card.id));
      }
      if (request.once && running.size === 0) break;
      await Promise.race([...running.values(), sleep(pollMs)]);
    }
    await Promise.all([...running.values(), scanning]);
  }).finally(() => ctx.repo.transact((tx) => tx.dropLease(subject)));

  const done = results.filter(({ outcome }) =>
    ["resolved", "landed", "proposed", "in-review", "unchanged"].includes(outcome),
  ).length;
  const message =
    results.length === 0 ? "There was no card to work on." : `Finished ${done} of ${count(results.length, "card")}.`;
  return { outcome: done < results.length && request.once ? "partial" : "ok", results, message };
}
