import { launchOf } from "../../agents/command.js";
import { type AgentResult, runAgent } from "../../agents/run.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { detachedHead, gitIn, updateSlot } from "../../context/slots.js";
import { statusOf } from "../../git/status.js";
import { repositorySubject } from "../../model/events.js";
import type { AgentFailed } from "../../model/outcome.js";
import { type Agent, draftTask, type Task } from "../../model/task.js";
import { withSlot } from "../../workspace/pool.js";
import { guardSharedRefs } from "../../workspace/shared-refs/guard.js";
import { checkOut, clean } from "../../workspace/worktree.js";
import { recordLimit } from "../conversation/pause.js";
import { tipFor } from "../tasks/tip.js";

export interface Destination extends Pick<Task, "target" | "land"> {
  /** The commit to read, if it is not the target's. */
  root?: string;
}

interface Question {
  /** The progress text. */
  step: string;
  prompt: string;
  answerSchema: object;
  log: string;
}

export interface ReadOnlyTurn extends AgentResult {
  log: string;
  /** What the agent changed, though it must not. */
  wrote: string[];
}

/** Asks an agent about the target's code, in a worktree that no task or check uses, and records what that cost. */
export async function readOnlyTurn(
  ctx: Context,
  destination: Destination,
  agent: Agent,
  { step, prompt, answerSchema, log }: Question,
): Promise<ReadOnlyTurn> {
  const commit = destination.root ?? (await tipFor(ctx, destination)).commit;
  const turn = await withSlot(ctx, { kind: "draft" }, commit, async (slot) => {
    await checkOut(slot, commit);
    await clean(slot, []);
    ctx.output.progress({ kind: "step", text: step });
    const result = await runAgent(ctx, launchOf(ctx, agent), {
      agent,
      task: draftTask,
      log,
      workspace: slot.path,
      base: commit,
      prompt,
      answerSchema,
      guardRefs: guardSharedRefs(ctx.repo, slot, destination.target),
      beforeStart: async (process) => updateSlot(slot, { process }),
    });
    const changed = (await statusOf(gitIn(slot), ["--untracked-files=all", "--ignored=matching"])).map(
      ({ path }) => path,
    );
    return { ...result, log, wrote: detachedHead(slot) === commit ? changed : [...changed, "HEAD"] };
  });
  await ctx.repo.transact(async (tx) => {
    await tx.append(repositorySubject, "usage.recorded", { purpose: "draft", usage: turn.usage });
    if (turn.resetsAt) await recordLimit(tx, agent, turn.resetsAt);
  });
  ctx.signal.throwIfAborted();
  return turn;
}

export function describeWrites({ wrote }: ReadOnlyTurn): string {
  return `The drafting turn must only read, and it changed ${listSome(wrote)}. That was discarded.`;
}

export function turnFailed({ resetsAt, code, signal, log }: ReadOnlyTurn, message: string): AgentFailed {
  return {
    outcome: "agent-failed",
    message,
    resetsAt: resetsAt ? new Date(resetsAt).toISOString() : undefined,
    exitCode: code,
    signal,
    outside: [],
    log,
  };
}
