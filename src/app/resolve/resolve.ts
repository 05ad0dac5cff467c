import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { lookUp } from "../../git/objects.js";
import { requireIdentity } from "../../git/repository.js";
import { type ConflictCard, isConflictCard, isPullCard } from "../../model/cards/card.js";
import type { Subject } from "../../model/cards/resolution.js";
import type { Answer, CardSummary, TaskOutcome } from "../../model/outcome.js";
import type { AgentRequest, ResolveRequest } from "../../model/requests.js";
import type { Agent } from "../../model/task.js";
import { isCommit } from "../../model/version.js";
import { fileConflict, unblockTask } from "../../store/cards.js";
import type { Reader } from "../../store/reader.js";
import { reopenCard, summarizeConflict } from "../cards/conflict-card.js";
import { conflictCard, isBeingWorked } from "../cards/lease.js";
import { land, landTogether } from "../proposals/land.js";
import { report } from "../proposals/report.js";
import { checkUndriven } from "../proposals/review/check.js";
import { chooseAgent, withoutSecrets } from "../tasks/agent.js";
import { findCard, findTask, requirePerson } from "../tasks/find.js";
import { changedSinceRead, compareWithRead } from "../tasks/shown.js";
import { isRunning } from "../tasks/supervision/supervise.js";
import { requireBranch, targetName } from "../tasks/target.js";
import { hasNewWork } from "./task-source.js";
import { workCard } from "./work-card.js";

/** If the target keeps moving, a task can conflict again between its merge and the queue. */
const maxCards = 3;

export function namedResolver(
  ctx: Context<"repo" | "settings" | "caller">,
  request: AgentRequest,
): Promise<Agent> | undefined {
  const isNamed = request.agent !== undefined || request.command?.length || request.sandbox || request.timeout;
  return isNamed ? chooseAgent(ctx, request) : undefined;
}

/** Whether a card was closed because its conflict is gone, and not because somebody gave up on it. */
async function isConflictGone(reader: Reader, { id }: CardSummary): Promise<boolean> {
  const { closeReason } = await conflictCard(reader, id);
  return closeReason === "resolved" || closeReason === "merges-cleanly";
}

/** A conflict that remains after a person closes its card does not count as new. */
export async function isNewConflict(reader: Reader, { outcome, card }: TaskOutcome): Promise<boolean> {
  return outcome === "conflict" && (!card || isConflictGone(reader, card));
}

/**
 * Sends a task whose card has closed back through the queue. Returns the card's outcome if there is nothing to land.
 */
export async function landResolved(ctx: Context, outcome: TaskOutcome): Promise<TaskOutcome> {
  const { card, task } = outcome;
  if (!task || card?.state !== "closed" || !["proposed", "held", "landing", "landed"].includes(task.phase))
    return outcome;
  const now = await ctx.repo.store.task(task.id);
  // Land only the card's own proposal. If the task needs review, land it only if the resolver wrote none of it.
  const isOwn =
    outcome.outcome === "resolved"
      ? now.proposal?.commit === card.resolution && now.land !== "review" && !now.verdict
      : (await isConflictGone(ctx.repo.store, card)) && now.verdict?.kind === "withdrawn";
  const isLandingOrLanded = now.phase === "landing" || now.phase === "landed";
  if (!isLandingOrLanded && (now.heldBy || now.stopped || !isOwn))
    return { card, ...(await report(ctx, await checkUndriven(ctx, now))) };
  const [landed] = await landTogether(ctx, [now], async () => undefined);
  return { card, ...(landed as TaskOutcome) };
}

export async function branchSubject(
  ctx: Context<"repo" | "settings" | "caller">,
  branch: string,
  named: string | undefined,
): Promise<Subject> {
  await requireBranch(ctx.repo, await targetName(ctx, branch));
  const usual =
    named === undefined
      ? [await targetName(ctx).catch(() => branch), "main", "master"]
      : [await targetName(ctx, named)];
  const candidates = usual.filter((name) => name !== branch);
  const found = await lookUp(
    ctx.repo.git,
    candidates.map((name) => `${name}^{commit}`),
  );
  const base = candidates.find((_, index) => found[index]);
  if (base) return { kind: "branch", branch, base, clone: ctx.repo.team?.clone };
  const fact =
    named === undefined || named === branch
      ? `Ambit cannot tell which other branch to merge into ${branch}.`
      : `There is no branch "${named}" to merge in.`;
  throw new UserError("no-target", fact, ["Name it with --base. They are listed by: git branch"]);
}

export function fileFor(repo: Repo, subject: Subject, agent: Agent | undefined): Promise<string> {
  return repo.transact(async (tx) => {
    const id = await fileConflict(tx, subject);
    const filed = (await conflictCard(tx, id)).question.subject;
    if (filed.kind === "branch" && subject.kind === "branch" && filed.base !== subject.base) {
      throw new UserError("other-base", `${id} is open for merging ${filed.base} into ${filed.branch}.`, [
        `Finish that first, or close it: ambit cards close ${id}`,
      ]);
    }
    if (agent) await tx.append(id, "card.assigned", { agent: withoutSecrets(agent) });
    return id;
  });
}

/** Files a conflict's card, or finds the open one, and works on it in this process. */
export async function resolve(ctx: Context, request: ResolveRequest): Promise<TaskOutcome> {
  requirePerson(ctx.caller, "start the resolver");
  const agent = await namedResolver(ctx, request);
  await requireIdentity(ctx.repo.git, ctx.repo.location.settings);
  if (request.pr !== undefined) {
    const { card, message } = await (await import("../pulls/pulls.js")).filePull(ctx, { number: request.pr });
    if (!card) return { outcome: "unchanged", message };
    if (agent) await ctx.repo.transact((tx) => tx.append(card.id, "card.assigned", { agent: withoutSecrets(agent) }));
    return workCard(ctx, card.id, agent);
  }
  if (request.branch !== undefined)
    return workCard(ctx, await fileFor(ctx.repo, await branchSubject(ctx, request.branch, request.base), agent), agent);

  const task = await findTask(ctx, request.task);
  const { id } = task;
  if (isRunning(task))
    throw new UserError("agent-running", `The agent of ${id} is still running.`, [
      `Wait for it, or end it and keep its work: ambit stop ${id}`,
    ]);
  if (task.phase === "in-review") return resolve(ctx, { ...request, task: undefined, pr: task.review.number });
  const isInConflict =
    (task.phase === "reconciling" || isConflictCard(await ctx.repo.store.get("cards", task.heldBy ?? ""))) &&
    !(await hasNewWork(ctx.repo, task));
  if (!isInConflict && (task.land === "review" || task.concerns))
    throw new UserError("no-conflict", `${id} has no known conflict.`, [`Review it, and then: ambit land ${id}`]);
  // Only the queue can tell whether there is a conflict.
  let outcome = isInConflict ? undefined : ((await land(ctx, { tasks: [id] })) as TaskOutcome);
  for (let cards = 0; cards < maxCards && (!outcome || (await isNewConflict(ctx.repo.store, outcome))); cards++) {
    outcome = await landResolved(
      ctx,
      await workCard(ctx, await fileFor(ctx.repo, { kind: "task", task: id }, agent), agent),
    );
  }
  return outcome as TaskOutcome;
}

async function findConflict(repo: Repo, name: string): Promise<ConflictCard> {
  const card = await findCard(repo, name);
  if (isConflictCard(card) && card.answer === undefined) return card;
  throw new UserError("no-conflict", `${card.id} is ${card.answer === undefined ? "not a conflict card" : "closed"}.`, [
    `See it with: ambit cards show ${card.id}`,
  ]);
}

export async function retryCard(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { card: string; hint?: string },
): Promise<Answer<{ card: CardSummary }>> {
  requirePerson(ctx.caller, "retry a card");
  const { id } = await findConflict(ctx.repo, request.card);
  const stored = await ctx.repo.transact(async (tx) => {
    const card = await conflictCard(tx, id);
    if (await isBeingWorked(tx, card))
      throw new UserError("card-busy", `A worker is working on ${id} now.`, [`Follow it with: ambit cards show ${id}`]);
    if (card.resolution.block?.reason === "fork_code")
      throw new UserError("needs-answer", `${id} waits for a fork's code to be cleared.`, [
        `Read it, and clear it as this says: ambit cards show ${id}`,
      ]);
    await reopenCard(tx, card, request.hint && redact(request.hint));
    return conflictCard(tx, id);
  });
  if (isPullCard(stored)) await (await import("../cards/mirror.js")).tryToMirror(ctx, id);
  const card = await summarizeConflict(ctx.repo, stored);
  return {
    outcome: "ok",
    card,
    options: card.actions.slice(0, 1),
    message: `${id} is back in the backlog${stored.resolution.resolved ? "" : " for a new round"}. A running \`ambit worker\` will take it.`,
  };
}

/** Accepts a merge that the checks could not confirm. It must be the one that the person has read. */
export async function acceptCard(ctx: Context, request: { card: string; head?: string }): Promise<TaskOutcome> {
  requirePerson(ctx.caller, "accept a merge");
  const { id } = await findConflict(ctx.repo, request.card);
  await ctx.repo.transact(async (tx) => {
    const card = await conflictCard(tx, id);
    const { resolved } = card.resolution;
    if (!resolved)
      throw new UserError("not-resolved", `${id} has no merge to accept.`, [`See it with: ambit cards show ${id}`]);
    const isBound = resolved.unchecked || request.head;
    if (isBound && compareWithRead(ctx, id, request.head, (it) => isCommit(resolved.commit, it)) === "changed")
      throw changedSinceRead(id);
    if (!resolved.unchecked) return;
    await tx.append(id, "card.accepted", {});
    await unblockTask(tx, card);
  });
  return landResolved(ctx, await workCard(ctx, id));
}
