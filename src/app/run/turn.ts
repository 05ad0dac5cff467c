import { launchOf } from "../../agents/command.js";
import { splitClosingWords } from "../../agents/commit-request.js";
import { type AgentResult, runAgent, turnLog } from "../../agents/run.js";
import { hasCode } from "../../base/errors.js";
import { processesIn } from "../../base/processes.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Slot } from "../../context/slots.js";
import { unfinishedOperation } from "../../git/repository.js";
import { repositorySubject } from "../../model/events.js";
import type { Collision } from "../../model/grants.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { Step } from "../../model/phases.js";
import { mustFollow, waitsForPaths } from "../../model/stack/facts.js";
import { type Agent, activeBase, pendingHandOvers, type Task } from "../../model/task.js";
import { markGiven, unhold } from "../../store/cards.js";
import { renewClaim } from "../../store/claims.js";
import { beginWatch, compareOutside, endWatch } from "../../workspace/outside.js";
import { rememberStash } from "../../workspace/own/from-stash.js";
import { guardSharedRefs } from "../../workspace/shared-refs/guard.js";
import { takeSaidMessage } from "../commits/message.js";
import { brief } from "../conversation/brief.js";
import { ConversationLog } from "../conversation/conversation-log.js";
import { liftLimit, pauseAfterTurn } from "../conversation/pause.js";
import { agentName } from "../tasks/agent.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { saveTaskWork } from "../tasks/save.js";
import { tasksInTheWay } from "../tasks/stack/at-work.js";
import type { Job } from "../tasks/supervision/jobs.js";

/** What the caller passed directly to the driver. The journal has the same values with secrets redacted. */
export interface Instructions {
  intent?: string;
  agent?: Agent;
  message?: string;
  /** In a plan, a turn uses one of the plan's jobs. Landing does not use one. */
  job?: Job;
  /** Set by the supervisor, which runs the steps through it. The driver then ends where it would have to wait. */
  background?(steps: () => Promise<{ outcome: TaskOutcome; step: Step }>): Promise<TaskOutcome>;
}

class TurnCancelled extends Error {}

/** The exit code of `widen --wait` when the agent must end its turn. A script may pass it on as its own. */
const notGrantedCode = 10;

function failureOf({ signal }: Context<"signal">, task: Task, slot: Slot, result: AgentResult): string | undefined {
  if (signal.aborted) return "was interrupted";
  if (task.stopped) return "was stopped";
  const endedToWait = waitsForPaths(task) && result.code === notGrantedCode && !result.timedOut;
  if (result.failure && !endedToWait) return result.failure;
  const operation = unfinishedOperation(slot.gitDir);
  return operation && `exited in the middle of a ${operation}`;
}

async function endCutOffTurn(ctx: Context, id: string): Promise<void> {
  const task = await ctx.repo.store.task(id);
  if (!task.turn) return;
  await saveTaskWork(ctx, task);
  const end = { code: null, signal: null, failure: "was stopped, because the disk could not be written" };
  await ctx.repo.transact((tx) => tx.append(id, "turn.ended", end));
  ctx.output.note(`Its work is kept. To go on: ambit resume ${id}`);
}

/** Runs one turn of a task's agent. If other tasks have taken its paths, returns their claims and starts nothing. */
export async function runTurn(
  ctx: Context,
  id: string,
  instructions: Instructions,
  mayResume = true,
): Promise<Collision[]> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const slot = await ensureWorkspace(ctx, await store.task(id));
  const task = await store.task(id);
  if (ctx.settings.config.format) await (await import("../commits/format.js")).settleCutOffFormat(ctx, task, slot);
  const agent = instructions.agent ?? (task.agent as Agent);
  const launch = launchOf(ctx, agent, slot.path);
  // If a watch is still active, it was started for an earlier turn, which may have been killed.
  if (!(await compareOutside(ctx, task, slot.path))) await beginWatch(ctx, id, slot.path);

  await rememberStash(ctx.repo, slot);

  const { adapter } = launch;
  const briefing = await brief(ctx, task, slot.path, mayResume ? adapter : undefined, instructions);
  const conversation = new ConversationLog(ctx.repo, task, slot.path, adapter, briefing);
  let lost: Collision[] = [];
  const result = await runAgent(ctx, launch, {
    task: id,
    agent,
    log: turnLog(ctx.repo, id, task.turns + 1),
    workspace: slot.path,
    base: activeBase(task) as string,
    prompt: briefing.prompt,
    resume: briefing.resumed?.id,
    hasMoved: briefing.resumed && briefing.resumed.workspace !== slot.path,
    onConversation: (name) => conversation.record(name),
    guardRefs: guardSharedRefs(ctx.repo, slot, task.target),
    async beforeStart(process) {
      await ctx.repo.transact(async (tx) => {
        const now = await tx.task(id);
        if (now.stopped || ["released", "landing", "landed"].includes(now.phase)) throw new TurnCancelled();
        const isOutdated = mustFollow(now) || now.carries !== task.carries || (now.hasOldFiles && !now.reconciliation);
        if (isOutdated || (await tasksInTheWay(tx, now, rules)).length > 0) throw new TurnCancelled();
        lost = await renewClaim(tx, id, rules);
        if (lost.length > 0) throw new TurnCancelled();
        await unhold(tx, now, "its agent was run again");
        await tx.append(id, "turn.started", {
          process,
          messages: briefing.messages.length > 0 ? briefing.messages : undefined,
          releasedParents: task.releasedParents?.map((parent) => parent.task),
        });
      });
      instructions.job?.markStarted();
      ctx.output.progress({ kind: "step", task: id, text: agent.interactive ? "" : `Running ${agentName(agent)}` });
    },
  }).catch(async (error) => {
    if (error instanceof TurnCancelled) return;
    // The disk may refuse this too. The work then stays in the workspace, and a later command saves it.
    if (hasCode(error, "disk-full", "no-access")) await endCutOffTurn(ctx, id).catch(() => {});
    throw error;
  });
  if (!result) return lost;
  await conversation.recorded();

  if (result.leftovers.length > 0)
    ctx.output.note(`The agent left processes running, which were stopped: ${listSome(result.leftovers)}.`);
  const strays = processesIn(slot.path);
  if (strays.length > 0)
    ctx.output.note(`Still running in the workspace, outside the agent's process group: ${listSome(strays)}.`);

  const after = await store.task(id);
  const failure = failureOf(ctx, after, slot, result);
  if (!ctx.signal.aborted && conversation.isGone(after, result)) {
    await ctx.repo.transact((tx) => tx.append(id, "conversation.lost", {}));
    ctx.output.note(
      `${agentName(agent)} could not resume its conversation, so it was given the task's history instead.`,
    );
    return runTurn(ctx, id, instructions, false);
  }
  const words = adapter && result.answer ? splitClosingWords(result.answer) : undefined;
  const end = conversation.endOfTurn(after, words ? { ...result, answer: words.rest } : result);
  const { usage } = end;
  const resetsAt = failure === result.failure && !result.timedOut ? result.resetsAt : undefined;
  const wasUnguarded = adapter !== undefined && !after.guard && !result.failure;
  if (wasUnguarded)
    ctx.output.note(
      `${adapter.name} never ${adapter.isAcp ? "asked to write" : "called the write guard, so its hooks must be switched off"}. Only the exit check compared its edits with the scope.`,
    );
  const isUnfinished = failure !== undefined || waitsForPaths(after);
  try {
    // After a finished turn, the freeze that follows does both of these.
    if (isUnfinished)
      await Promise.all([saveTaskWork(ctx, await store.task(id)), compareOutside(ctx, task, slot.path)]);
  } finally {
    if (isUnfinished) endWatch(ctx.repo, id);
    await ctx.repo.transact(async (tx) => {
      const { code, signal, denied } = result;
      await tx.append(id, "turn.ended", { code, signal, failure, resetsAt, denied, ...end });
      if (resetsAt) await pauseAfterTurn(tx, id, resetsAt, instructions.job !== undefined);
      // Only a turn in the foreground can succeed while its agent is paused.
      else if (!failure && task.agent && !instructions.job) await liftLimit(tx, task.agent, task.updatedAt);
      await tx.append(repositorySubject, "usage.recorded", { purpose: "work", task: id, usage });
      if (!failure) await takeSaidMessage(tx, ctx.settings, id, words?.message);
      if (wasUnguarded) await tx.append(id, "guard.missed", {});
      if (!failure)
        await markGiven(
          tx,
          id,
          pendingHandOvers(task).map((handOver) => handOver.id),
        );
    });
  }
  return [];
}
