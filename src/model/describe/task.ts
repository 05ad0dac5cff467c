import { count, listSome, shorten, shortId } from "../../base/words.js";
import { rootChangelog } from "../../scope/defaults.js";
import { describeRegion } from "../../scope/describe.js";
import type { PathRules, Scope } from "../../scope/region.js";
import { attemptNote } from "../cards/resolution.js";
import { describeConcern } from "../concerns.js";
import type { Event, Events } from "../events.js";
import type { CheckResult, MechanicalMerge, Notice } from "../outcome.js";
import { awaitsParent, parentIds, type StackWait } from "../stack/facts.js";
import { hasEnded, landedCommits, type Task } from "../task.js";
import { reviewCheckOf } from "../task-parts/review-check.js";
import type { OpenPull, Verdict } from "../task-state.js";
import { labelsOf } from "../violation.js";
import { describeIncoming, incomingOf } from "./conflict.js";
import { describeReviewCheck } from "./review.js";

export function describeScope(scope: Scope): string {
  const entries = scope.map((entry) => `${describeRegion(entry)}${entry.mode === "write" ? "" : ` (${entry.mode})`}`);
  return listSome(entries, 8) || "nothing";
}

export function describeOpen({ open }: PathRules): string[] {
  return open === rootChangelog ? ["the changelog at the root"] : open.map(describeRegion);
}

export function describeNotice({ kind, from, intent, path }: Notice): string {
  if (kind === "told") return `A message from the user: ${intent}`;
  if (kind === "answered") return `Your question was answered: ${intent}`;
  return kind === "asked"
    ? `${from} asked for ${path}: ${quoted(intent)}`
    : `${from} handed this over, to be done too: "${intent}"`;
}

export function quoted(intent: string): string {
  return `"${shorten(intent, 200)}"`;
}

export function describeMerges(merged: MechanicalMerge[]): string {
  return listSome(merged.map(({ path, rule }) => `${path} (${rule})`));
}

export function wasChecked(checks: CheckResult[]): boolean {
  return checks.some(({ status }) => status === "passed" || status === "flaky");
}

export function failedNames(checks: CheckResult[]): string {
  return listSome(checks.filter(({ status }) => status === "failed" || status === "timed-out").map(({ name }) => name));
}

function describeVerdict(verdict: Verdict): string {
  switch (verdict.kind) {
    case "conflict":
      return "conflicts with the target";
    case "check-failed":
      return `failed ${failedNames(verdict.checks)}`;
    case "target-red":
      return `waits for the target, where ${failedNames(verdict.checks)} already fails`;
    case "root-diverged":
      return verdict.paths.length > 0
        ? `your ${listSome(verdict.paths, 2)} is in the way`
        : shorten(verdict.reason, 80);
    case "lease-lost":
      return "its paths went to another task";
    case "awaits-parent":
      return "cleared to land, and waiting for a parent";
    case "not-granted":
      return `needs ${listSome(verdict.paths, 2)}, which another task holds`;
    case "error":
      return shorten(verdict.message, 80);
    case "withdrawn":
      return "taken out of the queue";
  }
}

function describeConflictState(task: Task): string {
  return `conflicts with ${task.parents?.length ? describeIncoming(incomingOf(task)) : "the target"}`;
}

/** Ambit does not change the files of a task that a person is working on. */
function describeClaimed({ id, name = id, isBehind }: Task): string {
  return isBehind ? `claimed; a parent has changed or gone, so run: ambit sync ${name}` : "claimed";
}

function describeReview(task: Task): string {
  const check = reviewCheckOf(task);
  const isChecking = task.supervisor && !task.turn && !task.stopped;
  return `waiting for review; ${check ? describeReviewCheck(check) : isChecking ? "being checked" : "not checked yet"}`;
}

/** A local time, with its date unless that is today. */
export function describeTime(at: number): string {
  const [day, time = ""] = new Date(at).toLocaleString("sv-SE").split(" ");
  return `${day === new Date().toLocaleDateString("sv-SE") ? "" : `${day} `}${time.slice(0, 5)}`;
}

function describeWait({ after, stack, needsDraft, claim, background, stopped, supervisor }: Task): string {
  if (stopped) return "left the wait queue";
  if (after?.length) return `waiting for ${listSome(after)} to ${stack ? "propose its work" : "land"}`;
  if (needsDraft) return supervisor ? "drafting its scope" : "waiting to draft its scope";
  if (background) return "waiting to start";
  return claim === "waiting" ? "waiting for its paths" : "left the wait queue";
}

function describePull({ isBranchVoid, isBehind }: Task, { number, mergedInto, stackedOn }: OpenPull): string {
  if (isBranchVoid) return `#${number} cannot land, and is being replaced`;
  if (mergedInto) return `#${number} was merged into the branch of ${mergedInto}, and lands with that`;
  if (isBehind) return `in review as #${number}; yet to follow its parent`;
  return `in review as #${number}${stackedOn ? `, on top of #${stackedOn.number}` : ""}`;
}

function describePushWait(task: Task): string {
  const mergedInto = task.review?.mergedInto;
  if (mergedInto) return `its new work waits until ${mergedInto} has landed`;
  return `waiting until the pull request of ${listSome(parentIds(task)) || "its parent"} is up to date`;
}

function describePhase(task: Task): string {
  const failed = task.halt?.outcome;
  if (failed?.outcome === "error" || failed?.outcome === "agent-failed")
    if (!hasEnded(task)) return shorten(failed.message, 120);
  const isTurnComing = task.due === "turn" && (task.supervisor ?? task.background) && !task.stopped && !failed;
  if (isTurnComing && task.pausedUntil) return `paused until ${describeTime(task.pausedUntil)} by a usage limit`;
  if (task.turnWaitsFor && task.supervisor && !task.stopped) return `its turn waits for ${listSome(task.turnWaitsFor)}`;
  if (task.wish && !task.turn && !task.stopped && (task.supervisor ?? task.background) && !task.lastTurn?.failure)
    return `needs ${describeScope(task.wish.entries)}, and waits for ${listSome(task.wish.waitsFor ?? [])}`;
  if (awaitsParent(task) && task.land === "pr") return describePushWait(task);
  if (awaitsParent(task)) return `cleared; lands with ${listSome(parentIds(task))}`;
  if (isTurnComing && !task.turn && task.messages && task.phase === "proposed") return "waiting for its agent's turn";
  switch (task.phase) {
    case "waiting":
      return describeWait(task);
    case "working":
      if (task.turn) return "agent running";
      if (task.lastTurn?.failure) return `agent ${task.lastTurn.failure}`;
      return task.supervisor ? "starting or finishing" : task.agent ? "not running" : describeClaimed(task);
    case "proposed":
      return task.verdict
        ? describeVerdict(task.verdict)
        : task.land === "review"
          ? describeReview(task)
          : "ready to land";
    case "landing":
      return "in the queue";
    case "reconciling":
      return task.turn ? "agent resolving a conflict" : describeConflictState(task);
    case "in-review":
      return describePull(task, task.review);
    case "held":
      return [`needs a person (${task.heldBy})`, ...(task.concerns ?? []).map(describeConcern)].join("; ");
    case "landed": {
      const commit = landedCommits(task).at(-1);
      const checked = wasChecked(task.landings.at(-1)?.checks ?? []) ? "" : ", not checked";
      return (
        (commit ? `as ${shortId(commit)}${checked}` : "already on the target") +
        (task.undoneBy ? `, undone by ${task.undoneBy}` : "")
      );
    }
    case "released":
      return task.saved ? "work saved" : "nothing saved";
  }
}

export function describeState(task: Task): string {
  return describePhase(task) + (task.claim === "lapsed" && task.phase !== "waiting" ? "; claim lapsed" : "");
}

const whyNotStacked: Record<StackWait["kind"], string> = {
  conflict: "their work does not merge",
  depth: "the stack would be too deep",
  branches: "their pull requests are not one chain",
  outdated: "their branch lacks newer work of the target",
};

const sentences: { [Type in keyof Events]?: (data: Events[Type]) => string } = {
  "task.requested": ({ intent, scope }) => `${quoted(intent)} asked for ${describeScope(scope)}`,
  "task.resumed": ({ message }) => `resumed${message ? `: ${quoted(message)}` : ""}`,
  "task.adopted": () => "moved to the team's store",
  "task.paused": ({ until }) => `paused by a usage limit until ${describeTime(until)}`,
  "task.followed": ({ by }) => `followed up by ${by}`,
  "message.sent": ({ text }) => `was told ${quoted(text)}`,
  "review.heard": ({ remarks, failedHead }) =>
    `its pull request ${[remarks.length > 0 && `has ${count(remarks.length, "new comment")}`, failedHead && `fails in CI at ${shortId(failedHead)}`].filter(Boolean).join(", and ")}`,
  "message.heard": ({ ids }) => `its agent heard ${count(ids.length, "message")}`,
  "conversation.lost": () => "its conversation could not be resumed, so a new one begins",
  "agent.limited": ({ until }) => (until > 0 ? `reached a usage limit, which is reset at ${describeTime(until)}` : ""),
  "task.detached": () => "moved to the background",
  "task.halted": ({ outcome }) => (outcome ? `cannot go on: ${shorten(outcome.message, 200)}` : ""),
  "task.scoped": ({ scope }) => `drafted ${describeScope(scope)}`,
  "environment.lost": () => "its environment was lost with its supervisor, so it took that of a later command",
  "turn.continued": () => "its turn was cut off, and goes on",
  "task.stopped": () => "told to stop",
  "task.held": ({ card }) => `held for a person (${card})`,
  "task.queued": () => "joined the queue",
  // The event does not say whether the other side had the work of a parent.
  "task.returned": (verdict) => (verdict.kind === "conflict" ? "has a merge conflict" : describeVerdict(verdict)),
  "task.landed": ({ commit, checks }) =>
    commit ? `landed as ${shortId(commit)}${wasChecked(checks) ? "" : ", not checked"}` : "already on the target",
  "task.reopened": () => "reopened for further changes",
  "task.retargeted": ({ target }) => `moved to the target ${target}`,
  "task.undone": ({ by }) => `undone by ${by}`,
  "task.released": ({ why }) => `released: ${why}`,
  "stack.joined": (joined) =>
    joined.parents.length > 0
      ? `stacked on ${listSome(parentIds(joined))}`
      : `borrowed from ${listSome(joined.lenders)}`,
  "stack.refused": ({ kind, tasks }) => `cannot stack on ${listSome(tasks)}: ${whyNotStacked[kind]}`,
  "claim.lent": ({ to, isParent }) => (isParent ? `${to} stacked on it` : `lent its claim to ${to}`),
  "claim.passed": ({ by }) => `passed by ${by}`,
  "parent.changed": () => "a parent has a new proposal",
  "parent.landed": ({ task }) => `its parent ${task} landed`,
  "parent.released": ({ task }) => `its parent ${task} was released`,
  "task.carried": ({ work }) => (work ? `carried onto ${shortId(work.base)}` : ""),
  "turn.waiting": ({ tasks }) => (tasks.length > 0 ? `its turn waits for ${listSome(tasks)}` : ""),
  "wish.made": ({ entries, why }) => `began to wait for ${describeScope(entries)}: ${why}`,
  "wish.ended": ({ kind, entries }) =>
    kind === "granted"
      ? ""
      : `no longer waits for ${describeScope(entries)}${kind === "cycle" ? ": it would never end" : ""}`,
  "claim.waiting": () => "began to wait",
  "claim.granted": () => "granted",
  "claim.refused": ({ intent, blockers }) =>
    `refused ${quoted(intent)}: ${listSome(
      blockers.map(({ task, path }) => `${task} has ${path}`),
      3,
    )}`,
  "claim.asked": ({ from, intent, path }) => `${from} asked for ${path}: ${quoted(intent)}`,
  "claim.widened": ({ entries, why }) => `widened to ${describeScope(entries)}: ${why}`,
  "claim.not-widened": ({ entries }) => `was refused ${describeScope(entries)}`,
  "claim.narrowed": ({ gaveUp }) => `gave up ${listSome(gaveUp)}`,
  "claim.lapsed": ({ why }) => `lapsed: ${why}`,
  "claim.retaken": () => "took its claim back",
  "intent.handed-over": ({ from, intent }) => `${from} handed over ${quoted(intent)}`,
  "intent.given": ({ ids }) => `was given ${count(ids.length, "handed-over intent")}`,
  "workspace.assigned": ({ path, base }) => `workspace ${path} at ${shortId(base)}`,
  "work.saved": ({ commit }) => `work saved as ${shortId(commit)}`,
  "repair.started": () => "given back to its agent for repair",
  "guard.denied": ({ paths }) => `the write guard denied ${listSome(paths)}`,
  "guard.missed": () => "the write guard was never called in that turn",
  "draft.made": ({ patterns }) => `drafted ${listSome(Object.values(patterns).flat())}`,
  "turn.started": () => "agent started",
  "turn.ended": ({ failure, denied }) =>
    `agent ${failure ?? "finished"}${denied ? `, and was denied ${listSome(denied)}` : ""}`,
  "outside.seen": ({ paths, notScanned }) =>
    paths.length > 0 ? `changed outside the workspace: ${listSome(paths)}` : `not scanned: ${listSome(notScanned)}`,
  "scope.checked": ({ result, proposal, outside }) =>
    ({
      pass: "scope check passed",
      outside: `kept to its scope, with changes outside the workspace: ${listSome(outside)}`,
      violation: `scope violation: ${listSome([...labelsOf(proposal.undeclared), ...outside])}`,
    })[result],
  "proposal.allowed": ({ paths }) => `allowed ${listSome(paths.map(({ path }) => path)) || "as it is"}`,
  "proposal.checked": (check) => `for its review: ${describeReviewCheck(check)}`,
  "refs.pruned": ({ refs }) => `gc deleted ${count(refs.length, "ref")} of its landed work`,
  "proposal.cleared": ({ concerns }) => `cleared to land, though it ${concerns.map(describeConcern).join(", and ")}`,
  "proposal.trimmed": ({ paths }) => `trimmed ${listSome(paths) || "nothing"}`,
  "reconciliation.prepared": ({ workspace, conflicts }) =>
    `${count(conflicts.length, "conflict")} prepared in ${workspace}`,
  "commit-message.set": ({ text }) => (text ? `commit message: ${quoted(text.split("\n")[0] ?? "")}` : ""),
  "merge.settled": ({ merged }) => (merged.length > 0 ? `merged by rule: ${describeMerges(merged)}` : ""),
  "reconciliation.checked": () => "reconciliation passed its check",
  "card.filed": ({ task, question }) => `${question.kind} card filed for ${task}`,
  "card.blocked": ({ note }) => `blocked: ${note}`,
  "review.submitted": ({ url, head }) => `pushed ${shortId(head)} to ${url}`,
  "review.followed": ({ review }) => `${review.url} has followed its parents, and is at ${shortId(review.head)}`,
  "review.folded": ({ task }) => `its pull request was merged into the branch of ${task}`,
  "review.closed": () => "its pull request was closed, and another will replace it",
  "review.taken-back": () => "the change of its pull request is proposed again",
  "branch.voided": () => "its branch can no longer land",
  "review.merged": () => "its pull request was merged",
  "card.cleared": ({ head }) => (head ? `cleared commit ${shortId(head)}` : "unblocked"),
  "card.recovered": ({ attempts }) => `recovered from its pull request, with ${count(attempts.length, "attempt")}`,
  "card.accepted": () => "accepted unchecked",
  "card.retried": () => "returned to the backlog",
  "attempt.ended": ({ attempt }) => attemptNote(attempt),
  "attempt.voided": ({ why }) => `an attempt does not count: ${why}`,
  "reconciliation.resolved": ({ card }) => `conflict resolved (${card})`,
  "card.closed": ({ answer }) => `closed: ${answer}`,
  "batch.started": ({ tasks, tip }) => `batch of ${listSome(tasks) || "none"} on ${shortId(tip)}`,
  "check.finished": ({ result, tree }) => `${result.name} ${result.status} on tree ${shortId(tree)}`,
  "job.ended": ({ job }) => `job ${job} is free`,
  "move.started": ({ from, to }) => `moving from ${shortId(from)} to ${shortId(to)}`,
  "move.settled": ({ moved }) => (moved ? "moved" : "did not move"),
};

/** Returns an empty string for bookkeeping events, which only `--json` shows. */
export function describeEvent({ type, data }: Event): string {
  return (sentences[type] as ((data: unknown) => string) | undefined)?.(data) ?? "";
}
