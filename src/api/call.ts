// What happens around every use case: its context is made, and recovery from killed processes runs first.

import { addAbortListener } from "node:events";
import { parentSession } from "../agents/sessions.js";
import { recover } from "../app/tasks/recover.js";
import { foundChildBehind, needsTending } from "../app/tasks/stack/left.js";
import { type About, targetOfRequest } from "../app/tasks/subject.js";
import { messageOf, UserError } from "../base/errors.js";
import { realPath } from "../base/files.js";
import { withHeartbeat } from "../base/timing.js";
import type { Caller } from "../context/caller.js";
import { currentActor } from "../context/caller.js";
import type { Context } from "../context/context.js";
import { outputTo } from "../context/output.js";
import type { OpenRepository } from "../context/repo.js";
import { repoFor } from "../context/repo.js";
import { defaultSettings } from "../context/settings.js";
import { describeStashed, settingsOf, usualSettings } from "../landing/target-settings.js";
import type { Actor } from "../model/schemas/task.js";
import { hasEnded } from "../model/task.js";
import type { CallOptions } from "./interface.js";

export interface CallMode {
  /** The call must work when `ambit.toml` is broken, as queries and `stop` must. */
  lenient?: boolean;
  /** The call must work when the views are broken. */
  noRecovery?: boolean;
  /** The call may give background tasks work, so it starts their supervisor if none runs. */
  revives?: boolean;
  /** The request. The call gets the settings of the target that it is about. */
  about?: About;
}

/** What the CLI, the MCP server or the HTTP server knows of its caller that the environment does not show. */
export interface Face {
  asAgent?: boolean;
  /** Set by the supervisor, which acts for the command that asked. */
  actor?: Actor;
  /** The task whose agent the caller is. */
  task?: string;
  /** The tasks that the caller has claimed through this face. */
  claimed?: string[];
  /** Where its patterns start, from the root. By default, the folder in which the repository was opened. */
  folder?: string;
  serveAgent: Caller["serveAgent"];
}

/** Follows the caller's signal, with a reason that an outcome can carry. */
function interruptible(signal: AbortSignal | undefined): { signal: AbortSignal; done(): void } {
  const controller = new AbortController();
  const abort = () =>
    controller.abort(
      new UserError("interrupted", "Interrupted. All work is kept.", ["See where things stand: ambit status"]),
    );
  if (signal?.aborted) abort();
  const listener = signal && addAbortListener(signal, abort);
  return { signal: controller.signal, done: () => listener?.[Symbol.dispose]() };
}

function identifyCaller({ stateDir, location, here }: OpenRepository, face: Face): Caller {
  const { asAgent, task, claimed = [], folder = location.prefix, serveAgent } = face;
  const place = { root: location.top, cwd: folder, realPath };
  if (face.actor) return { actor: face.actor, place, here, serveAgent };
  const actor: Actor = { ...currentActor(), ...(task && { kind: "agent", task }) };
  const session = actor.task ? undefined : parentSession(stateDir);
  if (actor.task || (!session && !asAgent)) return { actor, place, here, serveAgent };
  const tasks = [...(session?.tasks ?? []), ...claimed];
  return { actor: { ...actor, kind: "agent" }, session: { ...session, tasks }, place, here, serveAgent };
}

const reviveEveryMs = 2000;
const idleReviveEveryMs = 20_000;

/** Returns false if no task goes on without a command. */
async function revive(ctx: Context): Promise<boolean> {
  const tended = await ctx.repo.store.tendedTasks();
  if (ctx.caller.actor.kind === "person" && tended.some((task) => needsTending(ctx.repo, task)))
    await (await import("../app/background/stacks.js")).tendStacks(ctx, { carriesAll: true });
  else if (!tended.some((task) => task.background && !hasEnded(task))) return false;
  await (await import("../app/background/hand-off.js")).reviveSupervisor(ctx);
  return true;
}

/** Each look reads every waiting task, so there are few of them while they find nothing. */
function withRevival<T>(ctx: Context, work: () => Promise<T>): Promise<T> {
  let dueAt = 0;
  const look = async () => {
    if (performance.now() >= dueAt && !(await revive(ctx))) dueAt = performance.now() + idleReviveEveryMs;
  };
  return withHeartbeat(reviveEveryMs, look, work);
}

/** Children are carried after the result is made. What that has to say belongs to the result all the same. */
function withLateNotes<Result>(result: Result, late: Set<string>): Result {
  if (late.size === 0 || typeof result !== "object" || result === null || !("outcome" in result)) return result;
  const { notes = [] } = result as { notes?: string[] };
  return { ...result, notes: [...new Set([...notes, ...late])] };
}

export async function withContext<Result>(
  repository: OpenRepository,
  face: Face,
  mode: CallMode,
  options: CallOptions,
  work: (ctx: Context, notes: Set<string>) => Promise<Result>,
): Promise<Result> {
  const notes = new Set<string>();
  const output = outputTo(notes, options.onProgress);
  const caller = identifyCaller(repository, face);
  const { signal, done } = interruptible(options.signal);
  const repo = repoFor(repository, caller.actor, {
    signal,
    onOutage: (message) => output.progress({ kind: "info", text: `${message} Waiting for it. All work is kept.` }),
  });
  try {
    signal.throwIfAborted();
    // A store that is down already is reported at once. Only a call that has begun waits through an outage.
    await repository.store.clock();
    const target = mode.noRecovery ? undefined : await targetOfRequest({ repo, caller }, mode.about ?? {});
    const settings = await (target === undefined ? usualSettings(repo) : settingsOf(repo, target)).catch((error) => {
      if (!mode.lenient || !(error instanceof UserError)) throw error;
      if (!mode.noRecovery) output.note(error.message);
      return defaultSettings(repo);
    });
    const ctx = { repo, settings, caller, output, signal };
    const stashed = !mode.lenient && describeStashed(settings);
    if (stashed) output.note(stashed);
    if (!mode.noRecovery) await recover(ctx);
    // A long call may be waiting for a background task whose supervisor dies meanwhile.
    const running = mode.revives ? withRevival(ctx, () => work(ctx, notes)) : work(ctx, notes);
    const late = new Set<string>();
    const result = await running.finally(async () => {
      if (!mode.revives && !foundChildBehind.has(repo)) return;
      await revive({ ...ctx, output: outputTo(late, options.onProgress) }).catch((error) =>
        late.add(`Background tasks were not continued: ${messageOf(error)}`),
      );
    });
    return withLateNotes(result, late);
  } finally {
    done();
  }
}
