import { messageOf } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { pause, withHeartbeat } from "../../base/timing.js";
import { shortId } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { ConflictCard } from "../../model/cards/card.js";
import { closedBecause, closings, isPullCard } from "../../model/cards/card.js";
import { attemptBranch, type Subject } from "../../model/cards/resolution.js";
import { wasChecked } from "../../model/describe/task.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { Agent, Task } from "../../model/task.js";
import { summarizeConflict } from "../cards/conflict-card.js";
import { CardLost, conflictCard, Lease } from "../cards/lease.js";
import type { Source } from "../cards/source.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { describeChecks, failure, report } from "../proposals/report.js";
import { chooseAgent } from "../tasks/agent.js";
import { summaryOf } from "../tasks/summary.js";
import { beginSupervising, isSupervised, withLeaseRenewal, withSupervision } from "../tasks/supervision/supervise.js";
import { branchSource } from "./branch-source.js";
import { type LoopResult, ResolverLoop } from "./loop.js";
import { waitForOwnTurn } from "./take-turns.js";
import { taskSource } from "./task-source.js";

/** How long workers skip a card after a problem that was not a failed attempt. The time doubles with each pause. */
const pauseMs = 5 * 60_000;
const watchMs = 500;

/** Returns the default resolver for a task: the task's own agent if it has a name, otherwise the configured agent. */
export async function defaultResolver(
  ctx: Context<"repo" | "settings" | "caller">,
  own: Agent | undefined,
): Promise<Agent | undefined> {
  const name = own?.name ?? ctx.settings.config.agent;
  const command = own?.name && !own.redacted ? own.argv : [];
  return name === undefined
    ? undefined
    : chooseAgent(ctx, { agent: name, command, sandbox: own?.sandbox }, own?.timeoutMs);
}

async function agentFor(
  ctx: Context<"repo" | "settings" | "caller">,
  { question: { subject }, resolution: { agent } }: ConflictCard,
): Promise<Agent | undefined> {
  if (agent && !agent.redacted) return agent;
  return defaultResolver(ctx, subject.kind === "task" ? (await ctx.repo.store.task(subject.task)).agent : undefined);
}

/** Supervises a task during work on its card, so that `stop` ends the resolver and `resume` starts no second agent. */
async function withTaskSupervision(lease: Lease, task: Task, work: () => Promise<LoopResult>): Promise<LoopResult> {
  const { ctx, id } = lease;
  const isOwn = await lease.transact(async (tx) => {
    if (isSupervised(await tx.task(task.id))) return false;
    await beginSupervising(tx, task.id);
    return true;
  });
  const watch = async () => {
    if ((await ctx.repo.store.task(task.id)).stopped)
      await lease.transact((tx) => tx.append(id, "card.closed", closedBecause("its task was stopped")));
  };
  const watched = () => withHeartbeat(watchMs, watch, work);
  // Losing the card is not an interruption: it must not withdraw a landing that somebody else has queued.
  return isOwn ? withSupervision(ctx, [task], undefined, watched) : withLeaseRenewal(ctx, [task], watched);
}

export async function sourceFor(lease: Lease, subject: Subject): Promise<Source> {
  if (subject.kind === "pull") return (await import("../pulls/source.js")).pullSource(lease, subject);
  if (subject.kind === "branch") return branchSource(lease, subject.branch, subject.base);
  return taskSource(lease, await lease.ctx.repo.store.task(subject.task));
}

async function runLoop(lease: Lease, card: ConflictCard, given: Agent | undefined): Promise<LoopResult> {
  const { ctx, id } = lease;
  const { subject } = card.question;
  await lease.readGate(subject);
  const agent = given ?? (await agentFor(ctx, card));
  const task = subject.kind === "task" ? await ctx.repo.store.task(subject.task) : undefined;
  const source = await sourceFor(lease, subject);
  const run = () => new ResolverLoop(lease, source, agent).run();
  const ending = await (task ? withTaskSupervision(lease, task, run) : run());
  if (ending.kind !== "clean") return ending;
  await lease.transact(async (tx) => {
    await tx.append(id, "card.closed", closings.mergesCleanly);
    const now = task && (await tx.task(task.id));
    if (now?.phase !== "reconciling") return;
    await tx.append(now.id, "reconciliation.dropped", {});
    if (now.land === "review" && now.verdict?.kind === "conflict" && now.verdict.isFromCarry)
      await tx.append(now.id, "review.due", {});
    else await tx.append(now.id, "task.returned", { kind: "withdrawn" });
  });
  return ending;
}

function whyPostponed(ending: LoopResult): string | undefined {
  if (ending.kind === "outage") return `the agent ${ending.turn.result.failure}`;
  if (ending.kind === "in-the-way") return ending.reason;
  return ending.kind === "no-agent" ? "it needs an agent, and none is configured" : undefined;
}

async function outcomeOf(ctx: Context, id: string, ending: LoopResult): Promise<TaskOutcome> {
  const stored = await conflictCard(ctx.repo.store, id);
  const card = await summarizeConflict(ctx.repo, stored);
  const { block, resolved } = stored.resolution;
  const head = {
    card,
    task: card.task === undefined ? undefined : await summaryOf(ctx.repo.store, card.task),
    options: card.actions,
  };
  if (ending.kind === "no-agent") {
    const hints = ["Name one with --agent, give a command after --, or set `agent` in ambit.toml."];
    return {
      ...head,
      ...failure(
        { code: "no-agent", message: `${card.title}, and it cannot be merged by rule. ${id} needs an agent.`, hints },
        head.task,
      ),
    };
  }
  if (ending.kind === "outage") {
    const { failure: why, code, signal } = ending.turn.result;
    return {
      ...head,
      outcome: "agent-failed",
      message: `The agent ${why}. No attempt of ${id} was used up.`,
      exitCode: code,
      signal,
      outside: [],
    };
  }
  if (ending.kind === "in-the-way") {
    return {
      ...head,
      outcome: "root-diverged",
      paths: ending.paths,
      message: `${id} is resolved, but the branch cannot move yet, and none of your files were changed. ${ending.reason}`,
    };
  }
  if (block)
    return {
      ...head,
      outcome: "needs-person",
      message: [`${card.title}, and waits for a person (${id}).`, ...card.notes].join("\n"),
    };
  if (head.task?.phase === "reconciling") {
    if (stored.closeReason !== "resolved") ctx.output.note(`Closed ${id}: ${stored.answer}.`);
    return { ...(await report(ctx, await ensureReconciliation(ctx, head.task.id))), card };
  }
  if (stored.closeReason !== "resolved" || !resolved)
    return { ...head, outcome: "unchanged", message: `Closed ${id}: ${stored.answer}.` };

  const { commit, checks, number, remarks } = resolved;
  for (const remark of remarks) ctx.output.note(remark);
  const { subject } = stored.question;
  const branch =
    subject.kind === "pull" && subject.fork ? attemptBranch(id, number) : subject.kind !== "task" && subject.branch;
  const moved = branch ? ` ${branch} is now at ${shortId(commit)}.` : "";
  const evidence = resolved.accepted ? "It was not checked, and a person accepted it." : describeChecks(checks);
  return {
    ...head,
    outcome: "resolved",
    commit,
    checks,
    checked: !resolved.accepted && wasChecked(checks),
    message: `Resolved ${id} on attempt ${number}.${moved} ${evidence}`,
  };
}

/**
 * Works on a card as far as possible. Returns undefined if another worker has it, or another task is at work on its paths.
 * It does not queue a task's proposal.
 */
export async function tryCard(ctx: Context, id: string, agent?: Agent): Promise<TaskOutcome | undefined> {
  const ending = await Lease.attempt(ctx, id, async (lease) => {
    const { pauses = 0 } = (await conflictCard(ctx.repo.store, id)).resolution;
    const postpone = async (why: string | undefined) => {
      lease.pause =
        why === undefined
          ? undefined
          : { until: (await ctx.repo.store.clock()) + pauseMs * 2 ** Math.min(pauses, 6), why };
    };
    const ended = await runLoop(lease, await conflictCard(ctx.repo.store, id), agent).catch(async (error) => {
      if (!(error instanceof CardLost) && !ctx.signal.aborted) await postpone(redact(messageOf(error)));
      throw error;
    });
    await postpone(whyPostponed(ended));
    return ended;
  }).finally(async () => {
    if (isPullCard(await ctx.repo.store.get("cards", id)))
      await (await import("../cards/mirror.js")).tryToMirror(ctx, id);
  });
  const { answer, resolution } = await conflictCard(ctx.repo.store, id);
  return ending || answer !== undefined || resolution.block
    ? outcomeOf(ctx, id, ending ?? { kind: "finished" })
    : undefined;
}

/** Like `tryCard`, but waits for another worker to finish or die, and for another task's turn to end. */
export async function workCard(ctx: Context, id: string, agent?: Agent): Promise<TaskOutcome> {
  for (let isFirst = true; ; isFirst = false) {
    const outcome = await tryCard(ctx, id, agent);
    if (outcome) return outcome;
    if (await waitForOwnTurn(ctx, id)) continue;
    if (isFirst) ctx.output.progress({ kind: "step", text: `Another worker has ${id}` });
    await pause(250, ctx.signal);
  }
}
