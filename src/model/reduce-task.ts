import { stillRefused } from "./concerns.js";
import type { Event, EventOf, TaskEvents } from "./events.js";
import { holderOn } from "./machines.js";
import type { Phase } from "./outcome.js";
import { canMove } from "./phases.js";
import { waitsForPaths } from "./stack/facts.js";
import {
  afterClearing,
  releasesAfterTurn,
  releasesInTurn,
  stackChanges,
  withLentProposal,
  withoutWish,
} from "./stack/reduce.js";
import type { TaskCore } from "./task.js";
import { isMidRun, type Task } from "./task.js";
import { afterChecks, afterUse } from "./task-parts/commit-message.js";
import { markHeard, messagesAfterTurn } from "./task-parts/conversation.js";
import { afterHearing } from "./task-parts/pull-news.js";
import type { PhaseFields } from "./task-state.js";
import { landsByItself, stateIn } from "./task-state.js";
import { addTurn, nothingSpent } from "./usage.js";

const maxAsks = 20;
const nothingOutside = { paths: [], watched: [] };

export type Change = Partial<TaskCore & PhaseFields & { phase: Phase }>;
type Changes = { [Type in keyof TaskEvents]: (task: Task, data: TaskEvents[Type], event: Event) => Change };

function union(a: string[], b: string[]): string[] {
  return [...new Set([...a, ...b])];
}

function phaseAfterHold({ claim, reconciliation, verdict, question, proposal }: Task): Phase {
  if (claim === "none") return "waiting";
  if (reconciliation || verdict?.kind === "conflict") return "reconciling";
  return proposal && question === undefined ? "proposed" : "working";
}

/** Nothing that was proposed, checked or accepted for one target counts for another. */
function retargeted(task: Task, { target, land, work, proposal }: TaskEvents["task.retargeted"], event: Event): Change {
  const isDone = task.phase === "proposed" || task.phase === "reconciling";
  const due = task.due ?? (task.agent && isDone ? "proposal" : undefined);
  const moved = { target, land, ticket: event.seq, halt: undefined, startAt: undefined };
  if (!work) return moved;
  return {
    ...moved,
    phase: task.phase === "held" ? "held" : proposal ? "proposed" : "working",
    due: proposal && due === "proposal" ? undefined : due,
    proposal,
    base: work.base,
    restoreFrom: work.commit,
    formerBases: union(task.formerBases ?? [], [work.formerBase]),
    workspace: undefined,
    hasOldFiles: undefined,
    reconciliation: undefined,
    verdict: undefined,
    reviewCheck: undefined,
    accepted: undefined,
    merged: [],
  };
}

const changes: Omit<Changes, "task.requested"> = {
  ...stackChanges,
  "task.supervised": (_, { process }) => ({
    supervisor: process,
    stopped: undefined,
    halt: undefined,
    turnWaitsFor: undefined,
  }),
  "task.unsupervised": (task) => ({
    supervisor: undefined,
    repairOf: undefined,
    ...(task.wish?.inCommand && withoutWish(task)),
  }),
  "task.detached": (_, background) => ({ background }),
  "task.halted": (_, halt) => ({ halt }),
  "task.scoped": (task, { scope, usage }) => ({
    scope,
    requestedScope: scope,
    needsDraft: undefined,
    draft: { usage },
    spent: addTurn(task.spent, usage),
  }),
  "after.set": (_, { tasks, stacksOn }) => ({ after: tasks, stacksOn }),
  "environment.lost": () => ({}),
  "turn.continued": (_, { feedback }) => ({ due: "turn", lastTurn: undefined, feedback }),
  "task.adopted": ({ requestedBy, holder, updatedAt }, _, { actor }) => ({
    requestedBy: { ...requestedBy, clone: actor.clone, machine: actor.machine },
    holder: holderOn(holder, actor),
    updatedAt,
  }),
  "task.resumed": (task, { message, messageId, feedback = task.feedback, agent = task.agent }, { actor }) => ({
    agent,
    feedback,
    ...(message &&
      messageId && {
        messages: [
          ...(task.messages ?? []),
          {
            id: messageId,
            text: message,
            answers: task.question,
            ...(actor.kind === "agent" && { isFromAgent: true as const }),
          },
        ],
      }),
    answer: !agent && task.question !== undefined ? message : undefined,
    repairs: 0,
    due: agent && "turn",
    lastTurn: undefined,
  }),
  "task.stopped": () => ({ stopped: true }),
  "task.paused": (_, { until }) => ({ pausedUntil: until, due: "turn", lastTurn: undefined }),
  "task.followed": ({ updatedAt }, { by }) => ({ followedBy: by, updatedAt }),
  "task.held": ({ denied }, { card, question, concerns }) => ({
    phase: "held",
    heldBy: card,
    question,
    concerns,
    ...(denied && concerns?.some(({ kind }) => kind === "calls-denied") && { denied: { ...denied, wereShown: true } }),
  }),
  "task.unheld": (task) => ({ phase: phaseAfterHold(task), concerns: undefined, halt: undefined }),
  "task.queued": (_, __, { seq }) => ({ phase: "landing", ticket: seq, halt: undefined, reviewCheck: undefined }),
  "task.returned": ({ commitMessage, isLeftToStack }, verdict) => ({
    isLeftToStack: isLeftToStack || verdict.kind === "awaits-parent" || undefined,
    phase: verdict.kind === "conflict" ? "reconciling" : "proposed",
    verdict,
    repairOf: undefined,
    commitMessage: afterChecks(commitMessage, verdict.kind === "check-failed" ? verdict.checks : []),
  }),
  "task.landed": (task, landing) => ({
    phase: "landed",
    claim: "none",
    base: task.proposal?.commit,
    landings: [...task.landings, landing],
    commitMessage: afterUse(task.commitMessage),
  }),
  "task.reopened": (task) => ({
    phase: "working",
    claim: "lapsed",
    proposal: undefined,
    pruned: undefined,
    outside: isMidRun(task) ? task.outside : nothingOutside,
  }),
  "task.retargeted": retargeted,
  "task.undone": (_, { by }) => ({ undoneBy: by }),
  "task.released": (_, { wasEmpty }) => ({
    phase: "released",
    claim: "none",
    wasEmpty,
    concerns: undefined,
    wish: undefined,
  }),

  "claim.waiting": (_, __, { seq }) => ({ claim: "waiting", ticket: seq }),
  "claim.granted": () => ({ phase: "working", claim: "live" }),
  "claim.asked": (task, ask, { at }) => {
    const others = task.asks.filter(({ path, intent }) => path !== ask.path || intent !== ask.intent);
    return { asks: [...others, { ...ask, at, told: false }].slice(-maxAsks), updatedAt: task.updatedAt };
  },
  "claim.widened": (task, { entries, unexcused }) => ({
    scope: [...task.scope, ...entries],
    unexcused: union(task.unexcused, unexcused),
    refused: task.refused && stillRefused(task.refused, entries),
  }),
  "claim.not-widened": ({ refused = [] }, { entries }) => ({
    refused: [...refused, ...stillRefused(entries, refused)],
  }),
  "claim.narrowed": (_, { scope }) => ({ scope }),
  "claim.lapsed": () => ({ claim: "lapsed" }),
  "claim.retaken": () => ({ claim: "live" }),
  "asks.told": (task) => ({ asks: task.asks.map((ask) => ({ ...ask, told: true })) }),
  "answer.told": () => ({ answer: undefined }),
  "message.sent": ({ messages = [] }, message) => ({
    messages: [...messages, message],
    halt: undefined,
    repairOf: undefined,
  }),
  "message.heard": (task, { ids }) => ({
    messages: task.turn ? markHeard(task, ids) : task.messages?.filter(({ id }) => !ids.includes(id)),
  }),
  "conversation.started": (task, conversation) => ({
    conversation,
    conversationUsage: conversation.id === task.conversation?.id ? task.conversationUsage : undefined,
  }),
  "conversation.lost": (task) => ({
    turn: undefined,
    due: "turn",
    messages: messagesAfterTurn(task, false),
    releasedParents: releasesAfterTurn(task, false),
  }),
  "repair.started": (task, { feedback, failed }) => ({
    due: "turn",
    feedback,
    repairs: task.repairs + 1,
    repairOf: failed,
  }),
  "guard.called": (_, guard) => ({ guard }),
  "guard.denied": () => ({}),
  "guard.missed": () => ({}),
  "intent.handed-over": (task, handOver) => ({ handOvers: [...task.handOvers, { ...handOver, given: false }] }),
  "intent.given": (task, { ids }) => ({
    handOvers: task.handOvers.map((handOver) => (ids.includes(handOver.id) ? { ...handOver, given: true } : handOver)),
  }),

  "workspace.assigned": (_, { path, base }) => ({ workspace: path, base, hasOldFiles: undefined }),
  "workspace.removed": (task, { path }) => ({
    workspace: task.workspace === path ? undefined : task.workspace,
    reconciliation: task.reconciliation?.workspace === path ? undefined : task.reconciliation,
    updatedAt: task.updatedAt,
  }),
  "work.saved": (task, { commit, workspace }) => ({
    saved: commit,
    restoreFrom: workspace === task.workspace && !task.hasOldFiles ? commit : task.restoreFrom,
    updatedAt: task.updatedAt,
  }),
  "refs.pruned": ({ saved, restoreFrom, updatedAt }, { hasWork }) => ({
    pruned: true,
    saved: hasWork ? undefined : saved,
    restoreFrom: hasWork ? undefined : restoreFrom,
    updatedAt,
  }),
  "turn.started": (task, { process, messages, releasedParents }) => ({
    releasedParents: releasesInTurn(task, releasedParents),
    // A turn that Ambit starts by itself, to repair or to reconcile, is no answer to the denials.
    ...(task.denied?.wereShown && !task.feedback && !task.reconciliation && { denied: undefined }),
    turnWaitsFor: undefined,
    messages: markHeard(task, messages),
    pausedUntil: undefined,
    phase: task.reconciliation ? "reconciling" : "working",
    turn: process,
    turns: task.turns + 1,
    feedback: undefined,
    guard: undefined,
    reviewCheck: undefined,
    due: undefined,
    lastTurn: undefined,
    verdict: undefined,
  }),
  "turn.ended": (task, end) => ({
    spent: addTurn(task.spent, end.usage),
    turn: undefined,
    lastTurn: end,
    ...(end.denied && { denied: { calls: union(task.denied?.calls ?? [], end.denied) } }),
    closingWords: end.answer ?? task.closingWords,
    conversationUsage: end.conversationUsage ?? task.conversationUsage,
    messages: messagesAfterTurn(task, !end.failure || task.phase === "landed"),
    releasedParents: releasesAfterTurn(task, !end.failure),
    due: end.failure ? undefined : waitsForPaths(task) ? "turn" : "proposal",
    ...(task.wish?.inCommand && withoutWish(task)),
  }),
  "outside.seen": ({ outside }, { paths, watched }) => ({
    outside: { paths: union(outside.paths, paths), watched: union(outside.watched, watched) },
  }),

  // After a reconciliation, its workspace replaces the workspace that conflicted.
  "scope.checked": (task, { proposal, unexcused }) => ({
    ...withoutWish(task),
    phase: "proposed",
    proposal,
    unexcused,
    base: proposal.base,
    workspace: task.reconciliation?.workspace ?? task.workspace,
    restoreFrom: task.reconciliation ? undefined : task.restoreFrom,
    hasOldFiles: undefined,
    verdict: undefined,
    due: undefined,
  }),
  "proposal.allowed": (task, { paths }) => ({
    allowed: [...task.allowed, ...paths],
    proposal: task.proposal && { ...task.proposal, undeclared: [] },
    outside: { ...task.outside, watched: [] },
  }),
  "proposal.checked": ({ commitMessage }, reviewCheck) => ({
    reviewCheck,
    repairOf: undefined,
    commitMessage: afterChecks(commitMessage, reviewCheck.checks),
  }),
  "commit-message.set": ({ commitMessage: before, verdict, reviewCheck }, commitMessage) => ({
    commitMessage,
    // Such a task lands later with no command, and nobody has read this message.
    verdict: landsByItself(verdict) && commitMessage.mark !== before?.mark ? undefined : verdict,
    reviewCheck: commitMessage.text === before?.text ? reviewCheck : undefined,
  }),
  "proposal.cleared": (task, accepted) => ({ accepted, releasedParents: afterClearing(task, accepted) }),
  "proposal.trimmed": (task, { proposal }) => ({ proposal, outside: { ...task.outside, watched: [] } }),
  "merge.settled": (_, { merged }) => ({ merged }),
  "reconciliation.prepared": (_, reconciliation) => ({ reconciliation }),
  "reconciliation.checked": ({ reconciliation }, { tree }) => ({
    reconciliation: reconciliation && { ...reconciliation, checked: tree },
  }),
  "reconciliation.resolved": () => ({
    workspace: undefined,
    restoreFrom: undefined,
    reconciliation: undefined,
    lastTurn: undefined,
  }),
  "review.due": () => ({ phase: "proposed", verdict: undefined }),
  // As after a landing, further work is measured from the proposal.
  "review.submitted": (task, review) => ({
    phase: "in-review",
    review,
    earlierPush: undefined,
    commitMessage: afterUse(task.commitMessage),
    base: task.proposal?.commit,
    outside: nothingOutside,
  }),
  "review.kept": () => ({ phase: "in-review", due: undefined }),
  "review.heard": (task, heard) => ({ pullNews: afterHearing(task, heard) }),
  "review.merged": (task, { landings }) => ({
    ...(task.phase === "in-review" && { phase: "landed", claim: "none" }),
    review: undefined,
    earlierPush: undefined,
    isBranchVoid: undefined,
    landings: [...task.landings, ...landings],
  }),
  "reconciliation.dropped": () => ({ reconciliation: undefined }),
};

export function isTaskEvent(event: Event): event is EventOf<TaskEvents> {
  return event.type === "task.requested" || event.type in changes;
}

export function reduceTask(task: Task | undefined, event: EventOf<TaskEvents>): Task {
  if (event.type === "task.requested") {
    return {
      ...event.data,
      id: event.subject,
      requestedBy: event.actor,
      requestedScope: event.data.scope,
      merged: [],
      createdAt: event.at,
      updatedAt: event.at,
      phase: "waiting",
      claim: "none",
      ticket: event.seq,
      due: event.data.agent && "turn",
      turns: 0,
      repairs: 0,
      spent: event.data.draft ? addTurn(nothingSpent, event.data.draft.usage) : nothingSpent,
      unexcused: [],
      allowed: [],
      asks: [],
      handOvers: [],
      outside: nothingOutside,
      landings: [],
    };
  }
  if (!task) throw new Error(`${event.type} is about ${event.subject}, which is not a task.`);
  const change = changes[event.type] as (task: Task, data: unknown, event: Event) => Change;
  const changed = { ...task, updatedAt: event.at, ...change(task, event.data, event) };
  const { phase, proposal, verdict, reconciliation, heldBy, question, review, ...core } = changed;
  if (!canMove(task.phase, phase))
    throw new Error(`${event.type} would take ${task.id} from ${task.phase} to ${phase}.`);
  if (core.claim === "none" && phase === "working") {
    throw new Error(`${event.type} would set ${task.id} to work, though it was never granted.`);
  }
  const mark = core.commitMessage?.mark;
  // A review of the same change with another message does not stand.
  const marked =
    proposal && mark !== undefined && mark !== proposal.mark
      ? { ...proposal, mark, formerVersions: undefined }
      : proposal;
  const state = stateIn(phase, { proposal: marked, verdict, reconciliation, heldBy, question, review });
  return withLentProposal({ ...core, ...state });
}
