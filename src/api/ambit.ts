import { relative } from "node:path";
import { ownTaskId } from "../app/tasks/find.js";
import { takeNotices } from "../app/tasks/notices.js";
import type { About } from "../app/tasks/subject.js";
import type { Context } from "../context/context.js";
import { openRepository } from "../context/repo.js";
import type { Report } from "../model/outcome.js";
import type { CallMode, Face } from "./call.js";
import { withContext } from "./call.js";
import type { Guarded } from "./guarded.js";
import type { CallOptions } from "./interface.js";
import { parseRequest, type Schema, schemas } from "./schemas.js";

interface Mode extends CallMode {
  /** The caller acts for the task in the outcome, and so gets that task's notices. */
  holder?: boolean;
  /** Work on the task continues after the call. */
  atWork?: boolean;
}

/** Who opens the repository, as far as the environment does not show it. */
export type Identity = Pick<Face, "asAgent" | "task" | "claimed">;

/** The calls of an agent that cannot open the store are made here, in the name of its task. */
export const serveAgent: Face["serveAgent"] = async (socket, task, workspace, confined) => {
  const { serveBridge } = await import("./bridge.js");
  return serveBridge(socket, workspace, (cwd) => openDirectly(cwd, { task }, workspace), confined);
};

/** Adds the use case's notes, and the notices that the caller's task has not read yet. */
async function withNotices<Result extends Report>(
  ctx: Context,
  mode: Mode,
  result: Result,
  notes: Set<string>,
): Promise<Result> {
  const own = ownTaskId(ctx.caller);
  const holder = mode.noRecovery ? undefined : (mode.holder && result.task?.id) || own;
  // Ambit's own agents may never read what a command prints. The guard or a later turn tells them of a hand-over.
  const reachesAgent = Boolean(mode.atWork) && holder === own && !(await ctx.repo.store.get("tasks", own ?? ""))?.agent;
  const notices = holder ? await takeNotices(ctx.repo, holder, reachesAgent) : [];
  return { ...result, ...(notes.size > 0 && { notes: [...notes] }), ...(notices.length > 0 && { notices }) };
}

/**
 * Opens the repository that a folder is in. `ambit.toml` is read again for each call.
 * With `workspace`, that is opened, and `cwd` only says where in it patterns start.
 */
export async function openDirectly(cwd: string, identity: Identity, workspace?: string): Promise<Guarded> {
  const repository = await openRepository(workspace ?? cwd);
  const face = { ...identity, folder: workspace && relative(workspace, cwd), serveAgent };

  // Use cases are loaded when called, so that a refusal or a query loads only its own code.
  function call<Request, Result extends Report>(
    schema: Schema<Request>,
    mode: Mode,
    useCase: (ctx: Context, request: Request) => Promise<Result>,
  ) {
    return async (input: unknown = {}, options: CallOptions = {}) => {
      const request = parseRequest(schema, input);
      // After a hand-over, the task in the outcome is somebody else's.
      const holder = mode.holder && !(request as { handOver?: boolean }).handOver;
      // A call that detaches starts the supervisor itself.
      const revives = mode.revives && !(request as { detach?: boolean }).detach;
      return withContext(repository, face, { ...mode, revives, about: request as About }, options, async (ctx, notes) =>
        withNotices(ctx, { ...mode, holder }, await useCase(ctx, request), notes),
      );
    };
  }
  const query = { lenient: true };
  const change = { holder: true, revives: true };
  const work = { ...change, atWork: true };
  const end = { ...change, lenient: true };
  const other = { revives: true };
  const { oneTask, nothing } = schemas;

  return {
    run: call(schemas.run, change, async (p, r) =>
      r.detach
        ? (await import("../app/background/start.js")).runDetached(p, r)
        : (await import("../app/run/request.js")).requestTask(p, "run", r),
    ),
    start: call(schemas.start, {}, async (p, r) => (await import("../app/background/start.js")).start(p, r)),
    wait: call(schemas.wait, query, async (p, r) => (await import("../app/background/wait.js")).wait(p, r)),
    claim: call(schemas.claim, change, async (p, r) =>
      (await import("../app/run/request.js")).requestTask(p, "claim", r),
    ),
    plan: call(schemas.plan, other, async (p, r) => (await import("../app/plans/plan.js")).plan(p, r)),
    draftPlan: call(schemas.draftPlan, {}, async (p, r) =>
      (await import("../app/plans/draft/draft-plan.js")).draftPlan(p, r),
    ),
    widen: call(schemas.widen, work, async (p, r) =>
      r.wait
        ? (await import("../app/sync/widen.js")).widenWhenFree(p, r)
        : (await import("../app/claims/widen.js")).widen(p, r),
    ),
    narrow: call(schemas.narrow, work, async (p, r) => (await import("../app/claims/narrow.js")).narrow(p, r)),
    retarget: call(schemas.retarget, change, async (p, r) =>
      (await import("../app/retarget/retarget.js")).retarget(p, r),
    ),
    sync: call(oneTask, work, async (p, r) => (await import("../app/sync/sync.js")).sync(p, r)),
    renew: call(oneTask, work, async (p, r) => (await import("../app/claims/widen.js")).renew(p, r)),
    release: call(schemas.release, end, async (p, r) =>
      (await import("../app/run/stop.js")).releaseAny(p, r),
    ) as Guarded["release"],
    check: call(schemas.check, work, async (p, r) => (await import("../app/proposals/check.js")).check(p, r)),
    propose: call(schemas.propose, change, async (p, r) => (await import("../app/proposals/land.js")).propose(p, r)),
    land: call(schemas.land, change, async (p, r) =>
      r.all
        ? (await import("../app/proposals/land-all.js")).landAll(p)
        : (await import("../app/proposals/land.js")).land(p, r),
    ),
    allow: call(schemas.allow, change, async (p, r) => (await import("../app/proposals/answer.js")).allow(p, r)),
    trim: call(schemas.answer, change, async (p, r) => (await import("../app/proposals/answer.js")).trim(p, r)),
    resume: call(schemas.resume, change, async (p, r) =>
      (await import("../app/background/resume.js")).resumeAnywhere(p, r),
    ),
    tell: call(schemas.tell, other, async (p, r) => (await import("../app/talk/tell.js")).tell(p, r)),
    stop: call(schemas.stop, end, async (p, r) => (await import("../app/run/stop.js")).stop(p, r)),
    undo: call(oneTask, change, async (p, r) => (await import("../app/proposals/undo.js")).undo(p, r)),
    status: call(schemas.status, query, async (p, r) => (await import("../app/queries/status.js")).status(p, r)),
    watch: call(schemas.status, query, async (p, r) => (await import("../app/queries/now/watch.js")).watchStatus(p, r)),
    logs: call(schemas.logs, query, async (p, r) => (await import("../app/queries/logs/logs.js")).logs(p, r)),
    show: call(oneTask, query, async (p, r) => (await import("../app/queries/looks.js")).lookAtTask(p, r)),
    diff: call(schemas.diff, query, async (p, r) => (await import("../app/queries/diff/diff.js")).diff(p, r)),
    log: call(schemas.log, query, async (p, r) => (await import("../app/queries/status.js")).log(p, r)),
    who: call(schemas.who, query, async (p, r) => (await import("../app/queries/status.js")).who(p, r)),
    why: call(schemas.why, query, async (p, r) => (await import("../app/queries/why.js")).why(p, r)),
    cards: call(schemas.cards, query, async (p, r) => (await import("../app/queries/looks.js")).lookAtCards(p, r)),
    resolve: call(schemas.resolve, change, async (p, r) => (await import("../app/resolve/resolve.js")).resolve(p, r)),
    worker: call(schemas.worker, other, async (p, r) =>
      (await import("../app/resolve/worker.js")).worker(
        p,
        r,
        (await import("../app/talk/answer-pulls.js")).answerPulls,
      ),
    ),
    retryCard: call(schemas.retryCard, other, async (p, r) =>
      (await import("../app/resolve/resolve.js")).retryCard(p, r),
    ),
    clearCard: call(schemas.clearCard, other, async (p, r) => (await import("../app/pulls/pulls.js")).clearCard(p, r)),
    pulls: call(nothing, {}, async (p) => (await import("../app/pulls/pulls.js")).listPulls(p)),
    filePull: call(schemas.filePull, {}, async (p, r) => (await import("../app/pulls/pulls.js")).filePull(p, r)),
    syncPulls: call(nothing, {}, async (p) => (await import("../app/pulls/pulls.js")).syncPulls(p)),
    acceptCard: call(schemas.acceptCard, change, async (p, r) =>
      (await import("../app/resolve/resolve.js")).acceptCard(p, { card: r.card, head: r.commit }),
    ),
    closeCard: call(schemas.oneCard, query, async (p, r) => (await import("../app/cards/cards.js")).closeCard(p, r)),
    init: call(schemas.init, {}, async (p, r) =>
      r.workflow
        ? (await import("../app/admin/init-workflow.js")).initWorkflow(p, r)
        : r.agent || r.remove
          ? (await import("../app/admin/init-agent.js")).initAgent(p, r)
          : (await import("../app/admin/init.js")).init(p),
    ),
    ask: call(schemas.ask, change, async (p, r) => (await import("../app/run/ask.js")).ask(p, r)),
    guard: (request) =>
      withContext(repository, face, {}, {}, async (p) => (await import("../app/guard/guard.js")).guard(p, request)),
    doctor: call(schemas.doctor, { lenient: true, noRecovery: true }, async (p, r) =>
      (await import("../app/admin/doctor/doctor.js")).doctor(p, r),
    ),
    gc: call(schemas.gc, query, async (p, r) => (await import("../app/admin/gc.js")).gc(p, r)),
    close: () => repository.store.close(),
  };
}
