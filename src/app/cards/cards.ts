import { UserError } from "../../base/errors.js";
import { isDeadOnThisMachine } from "../../base/processes.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { CardAction } from "../../model/cards/action.js";
import {
  type Card,
  closings,
  isAboutProposal,
  isConflictCard,
  isPullCard,
  workerPrefix,
} from "../../model/cards/card.js";
import { describeConcern } from "../../model/concerns.js";
import { describeScope, describeState, quoted } from "../../model/describe/task.js";
import { blockingPath } from "../../model/grants.js";
import type { Answer, CardSummary } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { versionOf } from "../../model/version.js";
import { unblockTask } from "../../store/cards.js";
import { suggestNarrowing } from "../claims/refusal.js";
import { findCard, requirePerson } from "../tasks/find.js";
import { optionFor, relativePattern } from "../tasks/options.js";

interface Content {
  notes: string[];
  actions: CardAction[];
}

/** Where a task that an escalation names is still in the asker's way. */
export function pathInTheWay({ settings }: Context<"settings">, holder: Task, asker: Task): string | undefined {
  const holds = holder.claim === "live" || holder.claim === "waiting";
  return holds ? blockingPath(holder.scope, asker.scope, settings.rules) : undefined;
}

async function escalation(
  ctx: Context<"repo" | "settings" | "caller">,
  asker: Task,
  blockers: { task: string; path: string }[],
): Promise<Content> {
  const notes = [`${asker.id} (${asker.holder}) wants ${describeScope(asker.scope)}: ${quoted(asker.intent)}`];
  const actions: CardAction[] = [];
  for (const { task: id, path } of blockers.slice(0, 5)) {
    const holder = await ctx.repo.store.task(id);
    const held = pathInTheWay(ctx, holder, asker);
    notes.push(
      `${id} (${holder.holder}) ${held ? `has ${held}` : `had ${path}`}: ${quoted(holder.intent)} (${holder.phase}, ${describeState(holder)})`,
    );
    if (!held) continue;
    const narrow = holder.claim === "live" && (await suggestNarrowing(ctx, holder, asker.scope, { whole: true }));
    actions.push(...(narrow ? [narrow] : []), {
      kind: "release",
      task: id,
      description: `End ${id}, with its work saved`,
    });
  }
  actions.push(
    {
      kind: "resume",
      task: asker.id,
      needsAnswer: false,
      description: `${actions.length > 0 ? "Then start" : "Start"} ${asker.id}`,
    },
    { kind: "release", task: asker.id, description: `Or reject ${asker.id}` },
  );
  return { notes, actions };
}

async function contentOf(
  ctx: Context<"repo" | "settings" | "caller">,
  { id: card, question }: Card,
  task: Task,
): Promise<Content> {
  const { id } = task;
  const version = task.proposal && versionOf(task.proposal);
  const subject = `${id}, ${quoted(task.intent)},`;
  switch (question.kind) {
    case "merge-conflict":
      throw new Error("A conflict's card has its own summary.");
    case "escalation":
      return escalation(ctx, task, question.blockers);
    case "scope-violation":
      return {
        notes: [
          ...(question.undeclared.length > 0
            ? [`${subject} changed what it did not declare: ${listSome(question.undeclared, 20)}`]
            : []),
          ...(question.outside.length > 0
            ? [`While ${subject} was running, this changed outside its workspace: ${listSome(question.outside, 20)}`]
            : []),
        ],
        actions: [
          { kind: "diff", task: id, description: "See all that it changed in its workspace" },
          { kind: "allow", task: id, version, description: "Land all of it" },
          { kind: "trim", task: id, version, description: "Land only what was declared; the rest stays saved" },
          { kind: "release", task: id, description: "Land nothing; all of it stays saved" },
        ],
      };
    case "concern": {
      const resume: CardAction = { kind: "resume", task: id, needsAnswer: false, description: "Run its agent again" };
      return {
        notes: question.concerns.map((concern) => `${subject} ${describeConcern(concern)}.`),
        actions: [
          { kind: "diff", task: id, description: "See what it changed" },
          { kind: "land", task: id, version, description: "Check it and land it as it is" },
          ...(task.agent ? [resume] : []),
          { kind: "release", task: id, description: "Land nothing; its work stays saved" },
        ],
      };
    }
    case "question":
      return {
        notes: [`The agent of ${subject} asks: ${question.text}`],
        actions: [
          { kind: "resume", task: id, needsAnswer: true, description: "Answer it, and let the task continue" },
          { kind: "release", task: id, description: "Or release the task; its work stays saved" },
        ],
      };
    case "check-denied":
      return {
        notes: [
          `${subject} cannot be checked: the rule "${question.rule}" under [permissions] denies the check ${question.check} (${question.command}).`,
        ],
        actions: [
          { kind: "land", task: id, description: "Try again, after changing the rule or the check in ambit.toml" },
          { kind: "release", task: id, description: "Land nothing; its work stays saved" },
        ],
      };
    case "hand-over": {
      const { intent, from, wanted } = question.handOver;
      const patterns = wanted.map((pattern) => relativePattern(ctx.caller.place, pattern));
      return {
        notes: [`${from} handed this over to ${id}, whose agent never received it: "${intent}"`],
        actions: [
          { kind: "claim", intent, patterns, description: "Make it a separate task" },
          { kind: "close", card, description: "Then close this card" },
        ],
      };
    }
  }
}

/** Returns the actions that a card offers now. */
export async function actionsOf(ctx: Context<"repo" | "settings" | "caller">, card: Card): Promise<CardAction[]> {
  if (card.answer !== undefined) return [];
  if (isConflictCard(card)) return (await import("./conflict-card.js")).conflictActions(card);
  return (await contentOf(ctx, card, await ctx.repo.store.task(card.task))).actions;
}

export async function summarizeCard(ctx: Context<"repo" | "settings" | "caller">, card: Card): Promise<CardSummary> {
  if (isConflictCard(card)) return (await import("./conflict-card.js")).summarizeConflict(ctx.repo, card);
  const { id, task, question, answer } = card;
  const stored = await ctx.repo.store.task(task);
  const { notes, actions } = await contentOf(ctx, card, stored);
  const version = isAboutProposal(question) && stored.proposal ? versionOf(stored.proposal) : undefined;
  const head = { id, kind: question.kind, task, labels: [`checkpoint:${question.kind}`] };
  return answer === undefined
    ? { ...head, state: "blocked", version, notes, actions: actions.map(optionFor) }
    : { ...head, state: "closed", notes: [...notes, `Closed: ${answer}`], actions: [] };
}

export async function cardInDetail(ctx: Context<"repo" | "settings" | "caller">, card: Card): Promise<CardSummary> {
  const summary = await summarizeCard(ctx, card);
  if (!isConflictCard(card)) return summary;
  return { ...summary, ...(await (await import("./attempt-evidence.js")).attemptEvidence(ctx.repo, card)) };
}

export async function openCards(ctx: Context<"repo" | "settings" | "caller">, task?: string): Promise<CardSummary[]> {
  return Promise.all((await ctx.repo.store.openCards(task)).map((card) => summarizeCard(ctx, card)));
}

export async function listCards(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { card?: string },
): Promise<Answer<{ cards: CardSummary[]; workers: number }>> {
  const cards =
    request.card === undefined
      ? await openCards(ctx)
      : [await cardInDetail(ctx, await findCard(ctx.repo, request.card))];
  const workers = (await ctx.repo.store.liveLeases(workerPrefix)).filter(
    (process) => !isDeadOnThisMachine(JSON.parse(process)),
  ).length;
  if (workers === 0 && cards.some(({ state }) => state === "backlog"))
    ctx.output.note("No worker is running to take the backlog. Start one with: ambit worker");
  return {
    outcome: "ok",
    cards,
    workers,
    message: cards.length > 0 ? "" : "No card is open: nothing is waiting for a person or the resolver.",
  };
}

export async function closeCard(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { card: string },
): Promise<Answer<unknown>> {
  requirePerson(ctx.caller, "close a card");
  const card = await findCard(ctx.repo, request.card);
  if (card.answer !== undefined) return { outcome: "ok", message: `${card.id} is closed already.` };
  if (!isConflictCard(card) && (await ctx.repo.store.task(card.task)).heldBy === card.id) {
    const { actions } = await summarizeCard(ctx, card);
    throw new UserError(
      "needs-answer",
      `${card.id} holds ${card.task}, and closes when it is answered.`,
      actions.map(({ description, command }) => `${description}: ${command}`),
    );
  }
  await ctx.repo.transact(async (tx) => {
    await tx.append(card.id, "card.closed", closings.byPerson);
    await unblockTask(tx, card);
  });
  if (isPullCard(card)) await (await import("./mirror.js")).tryToMirror(ctx, card.id);
  return { outcome: "ok", message: `Closed ${card.id}.` };
}
