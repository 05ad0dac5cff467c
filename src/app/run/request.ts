import { launchOf } from "../../agents/command.js";
import { parseDuration } from "../../base/duration.js";
import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { requireIdentity } from "../../git/repository.js";
import { describeScope, quoted } from "../../model/describe/task.js";
import type { Option, Success, TaskOutcome } from "../../model/outcome.js";
import type { RunRequest, ScopeRequest } from "../../model/requests.js";
import { canEverLend, Line, lendsTo } from "../../model/stack/line.js";
import type { Agent, Task, TaskRequest } from "../../model/task.js";
import { describeRegion } from "../../scope/describe.js";
import type { Scope } from "../../scope/region.js";
import { workspacesFolder } from "../../workspace/worktree.js";
import { canTakeHandOver, type Decision, decide, defaultLeaseMs, type Fallback } from "../claims/decide.js";
import { readName, requireFreeName } from "../claims/names.js";
import { blockersOf, describeBlockers, refusal } from "../claims/refusal.js";
import { patternsIn, readScope } from "../claims/scopes.js";
import { givenMessage } from "../commits/message.js";
import { agentName, chooseAgent, withoutSecrets } from "../tasks/agent.js";
import { option, relativePattern, scopeFlags } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { scopeEntries } from "../tasks/summary.js";
import { requireBranch, targetName } from "../tasks/target.js";
import { requireForge } from "../tasks/tip.js";
import { wayToLand } from "../tasks/way-to-land.js";
import type { Instructions } from "./turn.js";

type Verb = "run" | "claim";

/** Takes over a task that this process supervises. */
export type Runner = (ctx: Context, id: string, instructions: Instructions) => Promise<TaskOutcome>;

const runHere: Runner = async (ctx, id, instructions) => (await import("./driver.js")).drive(ctx, id, instructions);

export function requireTerminalFor({ detach, interactive }: Pick<RunRequest, "detach" | "interactive">): void {
  if (detach && interactive)
    throw new UserError("usage", "--interactive needs this terminal, so it cannot run in the background.", [
      "Leave out one of the two.",
    ]);
}

function requireSensibleFlags(request: RunRequest): void {
  const { after, split, handOver, escalate } = request;
  requireTerminalFor(request);
  if (after?.length && (split || handOver || escalate))
    throw new UserError("usage", "With --after, a task always waits for its paths.", [
      "Leave out --split, --hand-over and --escalate.",
    ]);
}

function needsScope(): UserError {
  return new UserError("usage", "A task whose scope is drafted in the background always waits for its paths.", [
    "Give the scope with -w, or leave out --split, --hand-over and --escalate.",
  ]);
}

function fallbackOf({ stack, split, wait, handOver, escalate, after }: RunRequest): Fallback | undefined {
  if (stack) return "stack";
  if (split) return "split";
  if (wait || after?.length) return "wait";
  if (handOver) return "hand-over";
  return escalate ? "escalate" : undefined;
}

/** Returns the command-line arguments of the same request, with these flags added. */
function repeatedRequestArgs(verb: Verb, request: RunRequest, flags: string[]): string[] {
  const settings = (["name", "message", "lease", "target", "land", "agent", "timeout"] as const).flatMap((key) =>
    request[key] ? [`--${key}`, request[key]] : [],
  );
  const switches = (["sandbox", "interactive", "detach"] as const).flatMap((key) => (request[key] ? `--${key}` : []));
  // A leading dash would be read as a flag.
  const intent = request.intent.replace(/^-/, " -");
  return [
    verb,
    intent,
    ...scopeFlags(request),
    ...settings,
    ...switches,
    ...(request.after ?? []).flatMap((task) => ["--after", task]),
    ...flags,
    ...(request.command?.length ? ["--", ...request.command] : []),
  ];
}

/** Returns one option for each fallback that would work. */
function fallbackOptions(
  { settings }: Context<"settings">,
  verb: Verb,
  request: RunRequest,
  wanted: TaskRequest,
  { found, free }: Extract<Decision, { kind: "refused" }>,
): Option[] {
  const holders = found.map(({ task }) => task);
  // Work that is done by hand may never be proposed before it lands.
  const willLend = (holder: Task) => lendsTo(holder, wanted) || (holder.agent && canEverLend(holder, wanted));
  const canStack = settings.config.stackDepth > 1 && holders.some(willLend);
  const when = holders.every((holder) => lendsTo(holder, wanted))
    ? "Start on top of their proposed work, before it has landed"
    : "Start on top of their work, as soon as it is proposed";
  const again = (fallback: Fallback, description: string) =>
    option(fallback, repeatedRequestArgs(verb, request, [`--${fallback}`]), description);
  return [
    ...(canStack ? [again("stack", when)] : []),
    ...(free.length > 0 ? [again("split", `Start now on what is free (${describeScope(free)})`)] : []),
    again("wait", "Start automatically when the paths are free"),
    ...(canTakeHandOver(found) ? [again("hand-over", `Have ${found[0]?.task.id} do this too`)] : []),
    again("escalate", "Let a person choose between the two"),
  ];
}

function leftOutBySplit(wanted: Scope, granted: Scope): string[] {
  const parts = wanted.flatMap((entry) => {
    const kept = granted.find(({ pattern, mode }) => pattern === entry.pattern && mode === entry.mode);
    return kept ? (kept.except ?? []).slice(entry.except?.length ?? 0) : [entry];
  });
  return [...new Set(parts.map(describeRegion))];
}

export function taskRequest(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  request: Pick<RunRequest, "intent" | "name" | "message" | "land" | "lease">,
  target: string,
  scope: Scope,
  agent?: Agent,
): TaskRequest {
  const { config } = settings;
  const { actor } = caller;
  workspacesFolder(repo);
  const stored = agent && withoutSecrets(agent);
  const asker = actor.task
    ? `the agent of ${actor.task}`
    : actor.kind === "agent"
      ? `an agent of ${actor.name}`
      : actor.name;
  return {
    intent: redact(request.intent),
    name: request.name === undefined ? undefined : readName(request.name),
    commitMessage: request.message === undefined ? undefined : givenMessage(request.message, actor),
    holder: stored ? `${asker} with ${agentName(stored)}` : asker,
    target,
    scope,
    land: request.land ?? config.land,
    leaseMs: parseDuration(request.lease ?? "") ?? defaultLeaseMs,
    agent: stored,
  };
}

/** Whether the request has no scope, and its agent can draft one. */
export function needsDraft(
  ctx: Context<"repo" | "settings" | "caller">,
  request: ScopeRequest,
  agent: Agent | undefined,
): agent is Agent {
  return patternsIn(request).length === 0 && agent !== undefined && launchOf(ctx, agent).adapter !== undefined;
}

async function dryRun(
  ctx: Context<"repo" | "settings">,
  verb: Verb,
  request: RunRequest,
  wanted: TaskRequest,
): Promise<Success> {
  const { scope, stack } = wanted;
  const found = new Line(await ctx.repo.store.openTasks(), ctx.settings.rules).placeOf(wanted).blockers;
  const blockers = await blockersOf(ctx, found);
  const verdict =
    found.length > 0
      ? `It would ${stack ? "wait" : "be refused"} now.\n${describeBlockers(found, blockers)}`
      : "It would be granted now.";
  const options = [
    option("run", repeatedRequestArgs(verb, request, stack ? ["--stack"] : []), "Run it with that scope"),
  ];
  return {
    outcome: "ok",
    scope: scopeEntries(scope),
    blockers,
    options,
    message: `The scope is ${describeScope(scope)}. Nothing was claimed. ${verdict}`,
  };
}

/** Implements `run` and `claim`. The whole request is validated before anything is drafted or claimed. */
export async function requestTask(ctx: Context, verb: Verb, given: RunRequest, runner = runHere): Promise<TaskOutcome> {
  requireSensibleFlags(given);
  const agent = verb === "run" ? await chooseAgent(ctx, given) : undefined;
  // No turn of a background task runs in this command, so no turn would tell it here.
  if (agent && given.detach)
    (await import("../../agents/installed/login.js")).tellLogin(ctx, launchOf(ctx, agent), ctx.repo.checkout);
  const target = await targetName(ctx, given.target);
  const destination = { target, land: await wayToLand(ctx, given.land) };
  await requireForge(ctx, destination);
  const isValid = Promise.all([
    requireBranch(ctx.repo, target),
    requireIdentity(ctx.repo.git, ctx.repo.location.settings),
  ]);
  const after = given.after?.length
    ? await (await import("../claims/after.js")).readAfter(ctx, given.after)
    : undefined;
  const root =
    after && given.stack
      ? await (await import("../tasks/stack/earlier-work.js")).withEarlierWork(ctx, destination, after)
      : undefined;
  const origin = { checkout: ctx.repo.checkout };
  const order = { after, background: given.detach ? origin : undefined, stack: given.stack ? origin : undefined };
  const ask = (scope: Scope, more?: Partial<TaskRequest>) => ({
    ...taskRequest(ctx, { ...given, land: destination.land }, target, scope, agent),
    ...order,
    ...more,
  });
  if (!needsDraft(ctx, given, agent)) {
    const asked = { ...destination, root, place: ctx.caller.place, asker: ctx.caller.actor.kind };
    const [scope] = await Promise.all([readScope(ctx, given, asked), isValid]);
    return submit(ctx, verb, given, ask(scope), agent, runner);
  }
  await isValid;
  if (given.message !== undefined) givenMessage(given.message, ctx.caller.actor);
  if (given.name !== undefined) await requireFreeName(ctx.repo.store, readName(given.name));
  if ((after || given.detach) && !given.dryRun) {
    if (given.split || given.handOver || given.escalate) throw needsScope();
    return submit(ctx, verb, given, ask([], { needsDraft: true }), agent, runner);
  }
  const draft = await (await import("./draft.js")).draftScope(ctx, given.intent, { ...destination, root }, agent);
  if ("outcome" in draft) return draft;
  // The options in a refusal then include the drafted scope.
  const typed = Object.entries(draft.patterns).map(([mode, list]: [string, string[]]) => [
    mode,
    list.map((pattern) => relativePattern(ctx.caller.place, pattern)),
  ]);
  const wanted = ask(draft.scope, { draft: { usage: draft.usage } });
  return submit(ctx, verb, { ...given, ...Object.fromEntries(typed) }, wanted, agent, runner, draft.key);
}

/** No workspace is created and no agent is started before the claim is granted. */
async function submit(
  ctx: Context,
  verb: Verb,
  request: RunRequest,
  wanted: TaskRequest,
  agent: Agent | undefined,
  runner: Runner,
  draft?: string,
): Promise<TaskOutcome> {
  if (request.dryRun) return dryRun(ctx, verb, request, wanted);
  const fallback = fallbackOf(request);
  // A task whose pull request has been merged must not block the claim.
  await pollPullRequests(ctx, await ctx.repo.store.claimsNear(wanted.target, wanted.scope), 0);
  const decision = await ctx.repo.transact(async (tx) => {
    const made = await decide(tx, wanted, ctx.settings.rules, fallback);
    if (draft && made.kind === "accepted") await tx.append(draft, "draft.used", { task: made.id });
    return made;
  });

  if (decision.kind === "refused") {
    if (fallback === "hand-over" && canTakeHandOver(decision.found)) {
      const { handOver } = await import("../claims/hand-over.js");
      return (await handOver(ctx, wanted, decision.found)) ?? submit(ctx, verb, request, wanted, agent, runner, draft);
    }
    const headline = `Not granted${agent ? ", and no agent was started" : ""}.${decision.free.length > 0 ? "" : " No part of the scope is free to split off."}`;
    return refusal(ctx, headline, wanted.scope, decision.found, fallbackOptions(ctx, verb, request, wanted, decision));
  }

  for (const { task, path } of decision.writers)
    ctx.output.note(`${task.id} is writing ${path}, which this task reads: ${quoted(task.intent)}`);
  const leftOut = fallback === "split" ? leftOutBySplit(wanted.scope, decision.scope) : [];
  const split = leftOut.length > 0 ? `Left out, since other tasks have it: ${listSome(leftOut, 20)}.` : undefined;
  if (split) ctx.output.note(split);

  const outcome = await runner(ctx, decision.id, { intent: request.intent, agent, message: split });
  return split ? { ...outcome, ...{ leftOut } } : outcome;
}
