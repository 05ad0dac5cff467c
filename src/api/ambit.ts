import { addAbortListener } from "node:events";
import { relative } from "node:path";
import { sessionAbove } from "../agents/sessions.js";
import { ownTaskId } from "../app/tasks/find.js";
import { takeNotices } from "../app/tasks/notices.js";
import { recover } from "../app/tasks/recover.js";
import { UserError } from "../base/errors.js";
import { dropGuardFile } from "../context/guard-file.js";
import {
  currentActor,
  defaultSettings,
  openRepository,
  type Project,
  type Repository,
  readSettings,
} from "../context/project.js";
import type { Actor, Report } from "../model/outcome.js";
import type { Guarded } from "./guarded.js";
import type { CallOptions } from "./interface.js";
import { parseRequest, type Schema, schemas } from "./schemas.js";

interface Manner {
  /** It must work when `ambit.toml` is broken, as looking and stopping must. */
  lenient?: boolean;
  /** The caller acts for the task in the outcome, and so hears what its holder should. */
  holder?: boolean;
  /** The task goes on being worked on afterwards. */
  atWork?: boolean;
  /** It must work when the views are broken. */
  noRecovery?: boolean;
}

/** Follows the caller's signal, with a reason that an outcome can carry. */
function interruptible(signal: AbortSignal | undefined): { signal: AbortSignal; done(): void } {
  const controller = new AbortController();
  const abort = () =>
    controller.abort(
      new UserError("interrupted", "Interrupted. All work is kept.", ["See where things stand: ambit status"]),
    );
  const listener = signal && addAbortListener(signal, abort);
  return { signal: controller.signal, done: () => listener?.[Symbol.dispose]() };
}

/** What a face knows of its caller that the environment does not show. */
export interface Caller {
  asAgent?: boolean;
  /** The task whose agent it is. */
  task?: string;
  /** The tasks that it has claimed through this face. */
  claimed?: string[];
}

function identifyCaller(
  { stateDir }: Repository,
  { asAgent, task, claimed = [] }: Caller,
): Pick<Project, "actor" | "session"> {
  const actor: Actor = { ...currentActor(), ...(task && { kind: "agent", task }) };
  const session = actor.task ? undefined : sessionAbove(stateDir);
  if (actor.task || (!session && !asAgent)) return { actor };
  return {
    actor: { ...actor, kind: "agent" },
    session: { ...session, tasks: [...(session?.tasks ?? []), ...claimed] },
  };
}

export async function withProject<Result>(
  repository: Repository,
  caller: Caller,
  manner: Manner,
  options: CallOptions,
  work: (project: Project, notes: Set<string>) => Promise<Result>,
): Promise<Result> {
  const notes = new Set<string>();
  const settings = await readSettings(repository).catch((error) => {
    if (!manner.lenient || !(error instanceof UserError)) throw error;
    if (!manner.noRecovery) notes.add(error.message);
    return defaultSettings(repository);
  });
  const { actor, session } = identifyCaller(repository, caller);
  const { signal, done } = interruptible(options.signal);
  const progress = options.onProgress ?? (() => {});
  const store = repository.store.patient({
    signal,
    onOutage: (message) => progress({ kind: "info", text: `${message} Waiting for it. All work is kept.` }),
  });
  const project: Project = {
    ...repository,
    ...settings,
    store,
    actor,
    session,
    signal,
    progress,
    note: (text) => void notes.add(text),
    transact: (transaction) =>
      store.transact(actor, async (tx) => {
        const result = await transaction(tx);
        for (const task of tx.changed) dropGuardFile(repository.stateDir, task);
        return result;
      }),
    serveAgent: async (socket, task, workspace, confined) =>
      (await import("./bridge.js")).serveBridge(
        socket,
        workspace,
        (cwd) => openDirectly(cwd, { task }, workspace),
        confined,
      ),
  };
  try {
    signal.throwIfAborted();
    // Only a call that has begun outwaits an outage.
    await repository.store.clock();
    if (!manner.noRecovery) await recover(project);
    return await work(project, notes);
  } finally {
    done();
  }
}

/** Adds what the use case noted on its way, and what the caller's task has not heard yet. */
async function withAsides<Result extends Report>(
  project: Project,
  manner: Manner,
  result: Result,
  notes: Set<string>,
): Promise<Result> {
  const own = ownTaskId(project);
  const holder = manner.noRecovery ? undefined : (manner.holder && result.task?.id) || own;
  // Ambit's own agents may never read what a command prints. They hear of a hand-over from the guard, or in a turn.
  const reachesAgent =
    Boolean(manner.atWork) && holder === own && !(await project.store.get("tasks", own ?? ""))?.agent;
  const notices = holder ? await takeNotices(project, holder, reachesAgent) : [];
  return { ...result, ...(notes.size > 0 && { notes: [...notes] }), ...(notices.length > 0 && { notices }) };
}

/**
 * Opens the repository that a folder is in. `ambit.toml` is read anew for each call.
 * With `workspace`, that is opened, and `cwd` only says where in it patterns start.
 */
export async function openDirectly(cwd: string, caller: Caller, workspace?: string): Promise<Guarded> {
  const repository = await openRepository(workspace ?? cwd);
  if (workspace) repository.place.cwd = relative(workspace, cwd);

  // Use cases are loaded when called, so that a refusal or a look pays only for its own code.
  function call<Request, Result extends Report>(
    schema: Schema<Request>,
    manner: Manner,
    useCase: (project: Project, request: Request) => Promise<Result>,
  ) {
    return async (input: unknown = {}, options: CallOptions = {}) => {
      const request = parseRequest(schema, input);
      // After a hand-over, the task in the outcome is somebody else's.
      const holder = manner.holder && !(request as { handOver?: boolean }).handOver;
      return withProject(repository, caller, manner, options, async (project, notes) =>
        withAsides(project, { ...manner, holder }, await useCase(project, request), notes),
      );
    };
  }
  const look = { lenient: true };
  const change = { holder: true };
  const work = { holder: true, atWork: true };
  const end = { holder: true, lenient: true };
  const { oneTask, nothing } = schemas;

  return {
    run: call(schemas.run, change, async (p, r) => (await import("../app/run/request.js")).requestTask(p, "run", r)),
    claim: call(schemas.claim, change, async (p, r) =>
      (await import("../app/run/request.js")).requestTask(p, "claim", r),
    ),
    plan: call(schemas.plan, {}, async (p, r) => (await import("../app/plans/plan.js")).plan(p, r)),
    widen: call(schemas.widen, work, async (p, r) => (await import("../app/claims/widen.js")).widen(p, r)),
    narrow: call(schemas.narrow, work, async (p, r) => (await import("../app/claims/narrow.js")).narrow(p, r)),
    renew: call(oneTask, work, async (p, r) => (await import("../app/claims/widen.js")).renew(p, r)),
    release: call(oneTask, end, async (p, r) => (await import("../app/run/stop.js")).release(p, r)),
    check: call(schemas.check, work, async (p, r) => (await import("../app/proposals/check.js")).check(p, r)),
    propose: call(oneTask, change, async (p, r) => (await import("../app/proposals/land.js")).propose(p, r)),
    land: call(schemas.land, change, async (p, r) => (await import("../app/proposals/land.js")).land(p, r)),
    allow: call(oneTask, change, async (p, r) => (await import("../app/proposals/answer.js")).allow(p, r)),
    trim: call(oneTask, change, async (p, r) => (await import("../app/proposals/answer.js")).trim(p, r)),
    resume: call(schemas.resume, change, async (p, r) => (await import("../app/run/resume.js")).resume(p, r)),
    stop: call(schemas.stop, end, async (p, r) => (await import("../app/run/stop.js")).stop(p, r)),
    undo: call(oneTask, change, async (p, r) => (await import("../app/proposals/undo.js")).undo(p, r)),
    status: call(schemas.status, look, async (p, r) => (await import("../app/queries/status.js")).status(p, r)),
    show: call(oneTask, look, async (p, r) => (await import("../app/queries/show.js")).show(p, r)),
    diff: call(oneTask, look, async (p, r) => (await import("../app/queries/show.js")).diff(p, r)),
    log: call(schemas.log, look, async (p, r) => (await import("../app/queries/status.js")).log(p, r)),
    who: call(schemas.who, look, async (p, r) => (await import("../app/queries/status.js")).who(p, r)),
    why: call(schemas.why, look, async (p, r) => (await import("../app/queries/why.js")).why(p, r)),
    cards: call(schemas.cards, look, async (p, r) => (await import("../app/cards/cards.js")).listCards(p, r)),
    resolve: call(schemas.resolve, change, async (p, r) => (await import("../app/resolve/resolve.js")).resolve(p, r)),
    worker: call(schemas.worker, {}, async (p, r) => (await import("../app/resolve/worker.js")).worker(p, r)),
    retryCard: call(schemas.retryCard, {}, async (p, r) => (await import("../app/resolve/resolve.js")).retryCard(p, r)),
    clearCard: call(schemas.clearCard, {}, async (p, r) => (await import("../app/pulls/pulls.js")).clearCard(p, r)),
    pulls: call(nothing, {}, async (p) => (await import("../app/pulls/pulls.js")).listPulls(p)),
    filePull: call(schemas.filePull, {}, async (p, r) => (await import("../app/pulls/pulls.js")).filePull(p, r)),
    syncPulls: call(nothing, {}, async (p) => (await import("../app/pulls/pulls.js")).syncPulls(p)),
    acceptCard: call(schemas.oneCard, change, async (p, r) =>
      (await import("../app/resolve/resolve.js")).acceptCard(p, r),
    ),
    closeCard: call(schemas.oneCard, look, async (p, r) => (await import("../app/cards/cards.js")).closeCard(p, r)),
    init: call(schemas.init, {}, async (p, r) =>
      r.workflow
        ? (await import("../app/admin/init-workflow.js")).initWorkflow(p, r)
        : r.agent || r.remove
          ? (await import("../app/admin/init-agent.js")).initAgent(p, r)
          : (await import("../app/admin/init.js")).init(p),
    ),
    ask: call(schemas.ask, change, async (p, r) => (await import("../app/run/ask.js")).ask(p, r)),
    guard: (request) =>
      withProject(repository, caller, {}, {}, async (p) => (await import("../app/guard/guard.js")).guard(p, request)),
    doctor: call(schemas.doctor, { lenient: true, noRecovery: true }, async (p, r) =>
      (await import("../app/admin/doctor.js")).doctor(p, r),
    ),
    gc: call(nothing, look, async (p) => (await import("../app/admin/gc.js")).gc(p)),
    close: () => repository.store.close(),
  };
}
