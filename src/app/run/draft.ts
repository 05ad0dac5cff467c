import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod/mini";
import { draftPrompt, draftSchema } from "../../agents/draft-prompt.js";
import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describeOpen, describeScope } from "../../model/describe/task.js";
import { writes } from "../../model/grants.js";
import type { AgentFailed, TaskOutcome, Usage } from "../../model/outcome.js";
import type { ScopeRequest } from "../../model/requests.js";
import type { Agent, Task } from "../../model/task.js";
import { matches } from "../../scope/match.js";
import type { PathRules, Scope } from "../../scope/region.js";
import { readScope } from "../claims/scopes.js";
import { agentName } from "../tasks/agent.js";
import { withEarlierWork } from "../tasks/stack/earlier-work.js";
import { type Destination, describeWrites, readOnlyTurn, turnFailed } from "./read-only-turn.js";
import { started } from "./started.js";
import type { Instructions } from "./turn.js";

/** An older draft is not reused, because the code has probably changed. */
const maxDraftAgeMs = 86_400_000;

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

/** What is wrong with a valid scope that a model wrote. */
export function whyUnusable(scope: Scope, rules: PathRules): string | undefined {
  if (writes(scope).length === 0) return "It writes nothing.";
  const isEverything = scope.some((entry) => matches(entry, "any folder/any file", rules));
  return isEverything ? "It claims the whole repository." : undefined;
}

/** A model wrote the patterns, so they are read as an agent's request, which excludes protected paths. */
async function scopeOf(
  ctx: Context<"repo" | "settings" | "output">,
  { target, land, root }: Destination,
  patterns: ScopeRequest,
): Promise<Scope> {
  const place = { root: ctx.repo.location.top, cwd: "" };
  const scope = await readScope(ctx, patterns, { target, land, root, place, asker: "agent" }).catch((error) => {
    throw error instanceof UserError ? unusable(error.message) : error;
  });
  const why = whyUnusable(scope, ctx.settings.rules);
  if (why) throw unusable(why);
  return scope;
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

  const claims = (await ctx.repo.store.openTasks()).filter(
    (task) => task.claim === "live" && task.target === destination.target,
  );
  const turn = await readOnlyTurn(ctx, destination, agent, {
    step: `Drafting a scope with ${agentName(agent)}`,
    prompt: draftPrompt(intent, claims, describeOpen(ctx.settings.rules)),
    answerSchema: draftSchema,
    log: join(ctx.repo.stateDir, "drafts", `${name}.log`),
  });
  const { usage, failure, answer, wrote } = turn;
  if (wrote.length > 0) throw unusable(describeWrites(turn));
  if (failure) return turnFailed(turn, `While drafting a scope, the agent ${failure}. Nothing was claimed.`);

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
  const root = await withEarlierWork(ctx, task, task.stacksOn);
  const draft = await draftScope(ctx, intent, { target: task.target, land: task.land, root }, agent);
  // The supervisor drafts again when the agent's usage limit has been reset.
  if ("outcome" in draft) return background && draft.resetsAt ? started(ctx, id) : draft;
  await ctx.repo.transact(async (tx) => {
    if ((await tx.task(id)).phase !== "waiting") return;
    await tx.append(id, "task.scoped", { scope: draft.scope, usage: draft.usage });
    await tx.append(draft.key, "draft.used", { task: id });
  });
  return undefined;
}
