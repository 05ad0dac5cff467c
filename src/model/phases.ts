import type { Phase } from "./outcome.js";
import { canBeCarried, mustFollow, waitsForPaths } from "./stack/facts.js";
import { waitsForParentPull } from "./stack/pulls.js";
import { activeWorkspace, hasEnded, pendingHandOvers, type Task } from "./task.js";
import { owesTurn } from "./task-parts/conversation.js";
import { reviewCheckOf } from "./task-parts/review-check.js";

const moves: Record<Phase, Phase[]> = {
  waiting: ["working", "held", "released"],
  working: ["proposed", "in-review", "held", "released"],
  proposed: ["working", "landing", "reconciling", "in-review", "held", "released"],
  landing: ["landed", "proposed", "reconciling", "released"],
  reconciling: ["working", "proposed", "landing", "in-review", "held", "released"],
  "in-review": ["working", "proposed", "held", "landed", "released"],
  held: ["waiting", "working", "reconciling", "proposed", "released"],
  landed: ["working"],
  released: [],
};

export function canMove(from: Phase, to: Phase): boolean {
  return from === to || moves[from].includes(to);
}

export type Step =
  | "await-after"
  | "draft"
  | "wait"
  | "prepare"
  | "await-paths"
  | "follow"
  | "turn"
  | "propose"
  | "queue"
  | "submit"
  | "check-review"
  | "await-verdict"
  | "repair"
  | "resolve"
  | "report";

/** These steps lead to an agent's turn, so in the background they start only when a job is free. */
export const stepsWithAgent: Step[] = ["draft", "wait", "prepare", "turn"];

export function canRepair(task: Task): boolean {
  const isIdle = !task.stopped && (task.phase === "proposed" || task.phase === "reconciling");
  return isIdle && task.repairs < (task.agent?.repairTurns ?? 0);
}

/** A scope is drafted after the earlier tasks have landed, so that the agent sees their work. */
function stepBeforeGrant({ after, needsDraft }: Task): Step {
  if (after?.length) return "await-after";
  return needsDraft ? "draft" : "wait";
}

/** What the driver does next. It depends only on the journal, so any process can continue the work of another. */
export function nextStep(task: Task): Step {
  if (task.phase === "released") return "report";
  if (task.phase === "landing") return "await-verdict";
  if (task.phase === "waiting") return task.stopped ? "report" : stepBeforeGrant(task);
  // An escalated task was never granted its claim, so its turn must wait for a person.
  if (task.claim === "none" && task.phase === "held") return "report";
  if (task.stopped || task.lastTurn?.failure || task.question !== undefined) return "report";
  const isTurnDue = task.due === "turn" || (owesTurn(task) && !hasEnded(task));
  if (!hasEnded(task) && !activeWorkspace(task) && task.phase !== "held" && (isTurnDue || !task.proposal))
    return "prepare";
  if (waitsForPaths(task) && canBeCarried(task) && !task.turn) return "await-paths";
  if (mustFollow(task)) return "follow";
  if (waitsForParentPull(task)) return "report";
  if (isTurnDue) return "turn";

  const needsTurn = task.agent !== undefined && pendingHandOvers(task).length > 0;
  if (task.due === "proposal") return needsTurn && !hasEnded(task) ? "turn" : "propose";
  if (task.agent && task.phase === "proposed" && !task.verdict) {
    if (needsTurn) return "turn";
    if (task.land !== "review") return task.land === "pr" ? "submit" : "queue";
    const review = reviewCheckOf(task);
    if (!review) return "check-review";
    if (review.result === "fail" && canRepair(task)) return "repair";
  }
  const isRepairable = task.verdict?.kind === "check-failed" || task.verdict?.kind === "conflict";
  if (isRepairable && canRepair(task)) return "repair";
  return task.agent && task.verdict?.kind === "conflict" && task.phase === "reconciling" ? "resolve" : "report";
}
