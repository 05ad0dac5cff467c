import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod/mini";
import { launchOf } from "../../agents/command.js";
import { draftPrompt, draftSchema } from "../../agents/draft-prompt.js";
import { type AgentResult, runAgent } from "../../agents/run.js";
import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { listSome, shorten } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { detachedHead, gitIn, updateSlot } from "../../context/slots.js";
import { statusOf } from "../../git/status.js";
import { describeOpen, describeScope } from "../../model/describe/task.js";
import { repositorySubject } from "../../model/events.js";
import { writes } from "../../model/grants.js";
import type { AgentFailed, TaskOutcome, Usage } from "../../model/outcome.js";
import type { ScopeRequest } from "../../model/requests.js";
import type { Task } from "../../model/task.js";
import { type Agent, draftTask } from "../../model/task.js";
import { matches } from "../../scope/match.js";
import type { Scope } from "../../scope/region.js";
import { withSlot } from "../../workspace/pool.js";
import { guardSharedRefs } from "../../workspace/shared-refs/guard.js";
import { checkOut, clean } from "../../workspace/worktree.js";
import { readScope } from "../claims/scopes.js";
import { recordLimit } from "../conversation/pause.js";
import { agentName } from "../tasks/agent.js";
import { tipFor } from "../tasks/tip.js";
import { started } from "./started.js";
import type { Instructions } from "./turn.js";

/** An older draft is not reused, because the code has probably changed. */
const maxDraftAgeMs = 86_400_000;

type Destination = Pick<Task, "target" | "land">;

export interface Draft {
  /** The draft's subject in the journal. */
  key: string;
  /** Relative to the repository root. */
  patterns: ScopeRequest;
  scope: Scope;
  usage?: Usage;
}

const list = z.optional(z.array(z.string()));
const answerSchema = z.object({ write: list, share: list, read: list });

function unusable(why: string): UserError {
  return new UserError("bad-draft", `The drafted scope cannot be used, and nothing was claimed. ${redact(why)}`, [
    "Say what the task will write, as in -w 'src/billing/**', or make the intent more exact.",
  ]);
}

function patternsIn(answer = ""): ScopeRequest {
  try {
    return answerSchema.parse(JSON.parse(answer));
  } catch {
    throw unusable(answer.trim() ? `The agent answered: ${shorten(answer, 300)}` : "The agent gave no answer.");
  }
}

/** A model wrote the patterns, so they are read as an agent's request, which excludes protected paths. */
async function scopeOf(
  ctx: Context<"repo" | "settings" | "output">,
  { target, land }: Destination,
  patterns: ScopeRequest,
): Promise<Scope> {
  const place = { root: ctx.repo.location.top, cwd: "" };
  const scope = await readScope(ctx, patterns, { target, land, place, asker: "agent" }).catch((error) => {
    throw error instanceof UserError ? unusable(error.message) : error;
  });
  if (writes(scope).length === 0) throw unusable("It writes nothing.");
  if (scope.some((entry) => matches(entry, "any folder/any file", ctx.settings.rules)))
    throw unusable("It claims the whole repository.");
  return scope;
}

/** Runs one read-only turn, in a worktree that no task or check uses. */
async function draftingTurn(
  ctx: Context,
  intent: string,
  destination: Destination,
  agent: Agent,
  log: string,
): Promise<AgentResult & { wrote: string[] }> {
  const { commit } = await tipFor(ctx, destination);
  const claims = (await ctx.repo.store.openTasks()).filter(
    (task) => task.claim === "live" && task.target === destination.target,
  );
  return withSlot(ctx, { kind: "draft" }, commit, async (slot) => {
    await checkOut(slot, commit);
    await clean(slot, []);
    ctx.output.progress({ kind: "step", text: `Drafting a scope with ${agentName(agent)}` });
    const result = await runAgent(ctx, launchOf(ctx, agent), {
      agent,
      task: draftTask,
      log,
      workspace: slot.path,
      base: commit,
      prompt: draftPrompt(intent, claims, describeOpen(ctx.settings.rules)),
      answerSchema: draftSchema,
      guardRefs: guardSharedRefs(ctx.repo, slot, destination.target),
      beforeStart: async (process) => updateSlot(slot, { process }),
    });
    const changed = (await statusOf(gitIn(slot), ["--untracked-files=all", "--ignored=matching"])).map(
      ({ path }) => path,
    );
    return { ...result, wrote: detachedHead(slot) === commit ? changed : [...changed, "HEAD"] };
  });
}

/** Asks an agent to draft a scope for an intent. A draft that no task has used yet is reused at no cost. */
export async function draftScope(
  ctx: Context,
  intent: string,
  destination: Destination,
  agent: Agent,
): Promise<Draft | AgentFailed> {
  const name = createHash("sha256")
    .update(JSON.stringify([destination.target, redact(intent), agent.name]))
    .digest("hex")
    .slice(0, 20);
  const key = `draft:${name}`;
  const [kept] = await ctx.repo.store.events({ subject: key, last: 1 });
  if (kept?.type === "draft.made" && kept.at > Date.now() - maxDraftAgeMs) {
    const scope = await scopeOf(ctx, destination, kept.data.patterns);
    ctx.output.progress({ kind: "info", text: `Drafted earlier: ${describeScope(scope)}` });
    return { key, ...kept.data, scope };
  }

  const log = join(ctx.repo.stateDir, "drafts", `${name}.log`);
  const turn = await draftingTurn(ctx, intent, destination, agent, log);
  const { usage, failure, answer, wrote, code, signal, resetsAt } = turn;
  await ctx.repo.transact(async (tx) => {
    await tx.append(repositorySubject, "usage.recorded", { purpose: "draft", usage });
    if (resetsAt) await recordLimit(tx, agent, resetsAt);
  });
  ctx.signal.throwIfAborted();
  if (wrote.length > 0)
    throw unusable(`The drafting turn must only read, and it changed ${listSome(wrote)}. That was discarded.`);
  if (failure)
    return {
      outcome: "agent-failed",
      message: `While drafting a scope, the agent ${failure}. Nothing was claimed.`,
      resetsAt: resetsAt ? new Date(resetsAt).toISOString() : undefined,
      exitCode: code,
      signal,
      outside: [],
      log,
    };

  const patterns = patternsIn(answer);
  const scope = await scopeOf(ctx, destination, patterns);
  await ctx.repo.transact((tx) => tx.append(key, "draft.made", { patterns, usage }));
  ctx.output.progress({ kind: "info", text: `Drafted: ${describeScope(scope)}` });
  return { key, patterns, scope, usage };
}

/** Drafts the scope of a task that was recorded without one. Returns an outcome only if that ends the run. */
export async function draftForTask(
  ctx: Context,
  task: Task,
  instructions: Instructions,
): Promise<TaskOutcome | undefined> {
  const { id } = task;
  const { intent = task.intent, agent = task.agent as Agent, background } = instructions;
  const draft = await draftScope(ctx, intent, task, agent);
  // The supervisor drafts again when the agent's usage limit has been reset.
  if ("outcome" in draft) return background && draft.resetsAt ? started(ctx, id) : draft;
  await ctx.repo.transact(async (tx) => {
    if ((await tx.task(id)).phase !== "waiting") return;
    await tx.append(id, "task.scoped", { scope: draft.scope, usage: draft.usage });
    await tx.append(draft.key, "draft.used", { task: id });
  });
  return undefined;
}
