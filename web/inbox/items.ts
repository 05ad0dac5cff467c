import type {
  CardSummary,
  Checkpoint,
  Inbox,
  PullSummary,
  Pulls,
  Review,
  Stall,
  Standing,
} from "../../src/api/page-types.js";
import { count, firstLine } from "../format.js";
import type { Tone } from "../parts/basics.js";

/** One thing that waits for a person. */
export type Item = {
  /** The id of a card or a task, or a pull request's number. */
  id: string;
  kind: string;
  tone: Tone;
  title: string;
  /** Why it waits, in a line. */
  summary: string;
  task?: string;
} & (
  | { of: "card"; checkpoint: Checkpoint }
  | { of: "review"; review: Review }
  | { of: "stall"; standing: Standing; stall: Stall }
  | { of: "pull"; repo: string; pull: PullSummary }
);

const cardKinds: Record<string, string> = {
  "scope-violation": "Scope violation",
  escalation: "Escalation",
  question: "Question",
  concern: "Needs a look",
  "merge-conflict": "Merge conflict",
  "hand-over": "Lost hand-over",
  "check-denied": "Check denied",
};

const cardTones: Record<CardSummary["state"], Tone> = {
  blocked: "amber",
  working: "blue",
  backlog: "grey",
  closed: "green",
};

const stallKinds: Record<Stall["kind"], [string, Tone]> = {
  "check-failed": ["Failed check", "red"],
  "target-red": ["Target is red", "red"],
  crashed: ["Agent failed", "red"],
  stopped: ["Stopped", "grey"],
  conflict: ["Merge conflict", "amber"],
  obstacle: ["Obstacle", "amber"],
  lapsed: ["Claim lapsed", "amber"],
  ready: ["Ready to land", "violet"],
  pull: ["Pull request", "violet"],
};

function cardSummary({ card, question, undeclared = [], holders: [holder] }: Checkpoint): string {
  if (undeclared.length > 0) return `It changed what it did not declare: ${undeclared.slice(0, 5).join(", ")}`;
  if (holder) return `It wants ${holder.path}, which ${holder.task.name ?? holder.task.id} has.`;
  return question ?? card.blockNote ?? card.progress ?? card.notes[0] ?? "";
}

export function cardItem(checkpoint: Checkpoint): Item {
  const { card, task } = checkpoint;
  return {
    of: "card",
    checkpoint,
    id: card.id,
    kind: card.labels.includes("checkpoint:fork_code") ? "Fork" : (cardKinds[card.kind] ?? card.kind),
    tone: cardTones[card.state],
    title: firstLine(task?.intent ?? card.title ?? card.id),
    summary: cardSummary(checkpoint),
    task: card.task,
  };
}

function reviewItem(review: Review): Item {
  const { id, intent } = review.task;
  const summary = review.result?.summary ?? "It is not checked yet.";
  const tone = review.result?.result === "fail" ? "red" : "violet";
  return { of: "review", review, id, kind: "Review", tone, title: firstLine(intent), summary, task: id };
}

export function stallItem(standing: Standing, stall: Stall): Item {
  const { id, intent } = standing.task;
  const [kind, tone] = stallKinds[stall.kind];
  return { of: "stall", standing, stall, id, kind, tone, title: firstLine(intent), summary: stall.message, task: id };
}

function pullItem(repo: string, pull: PullSummary): Item {
  const { number, title, conflicts, base } = pull;
  const summary = `It has ${count(conflicts.length, "conflict")} with ${base}.`;
  return { of: "pull", repo, pull, id: `#${number}`, kind: "Pull request", tone: "amber", title, summary };
}

export function cardOf(inbox: Inbox | undefined, { number }: PullSummary): CardSummary | undefined {
  return inbox?.checkpoints.find(({ card }) => card.pull?.number === number)?.card;
}

/** A stack is reviewed from the bottom up. */
function parentsFirst(reviews: Review[]): Review[] {
  const ordered = new Set<Review>();
  const add = (review: Review) => {
    if (ordered.has(review)) return;
    for (const parent of reviews.filter(({ task }) => review.task.parents?.includes(task.id))) add(parent);
    ordered.add(review);
  };
  reviews.forEach(add);
  return [...ordered];
}

export function itemsOf(inbox: Inbox, found: Pulls | undefined): Item[] {
  const { repo = "", pulls = [] } = found ?? {};
  return [
    ...inbox.checkpoints.filter(({ card }) => card.state === "blocked").map(cardItem),
    ...inbox.stalled.flatMap((standing) => (standing.stall ? stallItem(standing, standing.stall) : [])),
    ...parentsFirst(inbox.reviews).map(reviewItem),
    ...pulls
      .filter((pull) => pull.state === "conflicted" && !pull.offered && !cardOf(inbox, pull))
      .map((pull) => pullItem(repo, pull)),
  ];
}
