import type { ProcessId } from "../base/processes.js";
import type { Scope } from "../scope/region.js";
import type { Closing, Question } from "./cards/card.js";
import type { AttemptRecord, Block, Recovered, Resolution, Resolved } from "./cards/resolution.js";
import type { AcceptedConcerns, Concern } from "./concerns.js";
import type { FailedTree, RunFacts } from "./evidence.js";
import type { Actor, CheckResult, MechanicalMerge, Usage } from "./outcome.js";
import type { Drainer, Move, StartedCheck } from "./queue.js";
import type { ScopeRequest } from "./requests.js";
import type { StackEvents } from "./stack/events.js";
import type { Background, Halt, HandOver, Landing, Outside, TaskRequest, TurnEnd } from "./task.js";
import type { CommitMessage } from "./task-parts/commit-message.js";
import type { Conversation, Message } from "./task-parts/conversation.js";
import type { PullHeard } from "./task-parts/pull-news.js";
import type { ReviewCheck } from "./task-parts/review-check.js";
import type { OpenPull, PathVersion, PreparedReconciliation, Proposal, Verdict } from "./task-state.js";

// These shapes are stored permanently. To change one, give it a new version and an upgrade in upgrade.ts.

type Empty = Record<string, never>;

export interface TaskEvents extends StackEvents {
  "task.requested": TaskRequest;
  "task.supervised": { process: ProcessId };
  "task.unsupervised": Empty;
  /** From now on, the task runs in the background. */
  "task.detached": Background;
  "task.halted": Halt;
  /** The task's agent has drafted the scope that the task was recorded without. */
  "task.scoped": { scope: Scope; usage?: Usage };
  /** The tasks that must still land first. `stacksOn` are frozen ones, which become the task's parents. */
  "after.set": { tasks: string[]; stacksOn?: string[] };
  "environment.lost": Empty;
  /** The turn that was cut off is due again. */
  "turn.continued": { feedback?: string };
  /** The task's history has moved from the actor's clone to a team's store. */
  "task.adopted": Empty;
  /** With `messageId`, the task keeps the message for its agent. `feedback` says why the work was returned. */
  "task.resumed": { message?: string; messageId?: string; feedback?: string; agent?: TaskRequest["agent"] };
  "task.stopped": Empty;
  /** The task's next turn waits until its agent's usage limit is reset. */
  "task.paused": { until: number };
  "task.followed": { by: string };
  "task.held": { card: string; question?: string; concerns?: Concern[] };
  "task.unheld": Empty;
  "task.queued": Empty;
  "task.returned": Verdict;
  "task.landed": Landing;
  "task.reopened": Empty;
  /**
   * The task leaves its workspaces, and its next one is made from `work.commit`. With `proposal`, that work conflicts
   * with the new target.
   */
  "task.retargeted": Pick<TaskRequest, "target" | "land"> & {
    work?: { commit: string; base: string; formerBase: string };
    proposal?: Proposal;
  };
  "task.undone": { by: string };
  "task.released": { why: string; wasEmpty?: boolean };
  "claim.waiting": Empty;
  "claim.granted": Empty;
  "claim.asked": { from: string; waiter?: string; intent: string; path: string };
  "claim.widened": { entries: Scope; why: string; unexcused: string[] };
  "claim.not-widened": { entries: Scope };
  "claim.narrowed": { scope: Scope; gaveUp: string[] };
  "claim.lapsed": { why: string };
  "claim.retaken": Empty;
  "asks.told": Empty;
  "answer.told": Empty;
  "message.sent": Omit<Message, "heard">;
  /** While a turn of Ambit's runs, a message counts as given only when that turn finishes. */
  "message.heard": { ids: string[] };
  "conversation.started": Conversation;
  /** The turn could not resume its conversation, and does not count. */
  "conversation.lost": Empty;
  "repair.started": { feedback?: string; failed?: FailedTree };
  "guard.called": { transcript?: string };
  "guard.denied": { paths: string[] };
  "guard.missed": Empty;
  "intent.handed-over": Omit<HandOver, "given">;
  "intent.given": { ids: string[] };
  "workspace.assigned": { path: string; base: string };
  "workspace.removed": { path: string };
  "work.saved": { commit: string; workspace: string };
  /** `gc` deletes these refs of a landed task. With `hasWork`, its `work` ref is one of them. */
  "refs.pruned": { refs: string[]; hasWork: boolean };
  /** `messages` and `releasedParents` are the ids of those in its prompt. */
  "turn.started": { process: ProcessId; messages?: string[]; releasedParents?: string[] };
  "turn.ended": TurnEnd;
  "outside.seen": Outside & { notScanned: string[] };
  /** The result `outside` is a pass, with changes outside the workspace that may be the user's own. */
  "scope.checked": {
    result: "pass" | "outside" | "violation";
    proposal: Proposal;
    outside: string[];
    unexcused: string[];
  };
  "proposal.allowed": { paths: PathVersion[] };
  "proposal.checked": ReviewCheck;
  "proposal.cleared": AcceptedConcerns;
  "proposal.trimmed": { proposal: Proposal; paths: string[] };
  "commit-message.set": CommitMessage;
  "merge.settled": { merged: MechanicalMerge[] };
  "reconciliation.prepared": PreparedReconciliation;
  "reconciliation.checked": { tree: string };
  "reconciliation.resolved": { card: string };
  "reconciliation.dropped": Empty;
  /** The task's proposal must be pushed to its pull request, or with `--land review`, be read by a person. */
  "review.due": Empty;
  "review.submitted": OpenPull;
  /** The task has nothing to add to its pull request. */
  "review.kept": Empty;
  /** These comments on its pull request, and this failure in CI, have been dealt with. */
  "review.heard": PullHeard;
  "review.merged": { landings: Landing[] };
}

export interface CardEvents {
  "card.filed": { task: string; question: Question };
  "card.closed": Closing;
  "card.taken": NonNullable<Resolution["worker"]>;
  "card.left": Pick<Resolution, "pause">;
  "card.assigned": Pick<Resolution, "agent">;
  "card.blocked": Block;
  "card.accepted": Empty;
  /** Removes the block and keeps the round. With `head`, the code in that commit of a fork may be run. */
  "card.cleared": { head?: string };
  /** A person has resolved the conflict in the editor, so any merge by the resolver is discarded. */
  "card.edited": { commit: string };
  "card.seen": { head: string };
  "card.mirrored": NonNullable<Resolution["mirrored"]>;
  "card.recovered": Recovered;
  "card.retried": { hint?: string };
  "attempt.started": NonNullable<Resolution["running"]>;
  "attempt.ended": { attempt: AttemptRecord; resolved?: Resolved };
  /** The attempt does not count toward the limit. */
  /** With `alsoPrevious`, the attempt that ended before this one does not count either. */
  "attempt.voided": { why: string; alsoPrevious?: boolean };
}

export interface QueueEvents {
  "queue.taken": Drainer;
  "queue.left": Empty;
  "batch.started": { tasks: string[]; tip: string };
  "check.started": StartedCheck;
  "job.ended": { job: number };
  "move.started": Move;
  "move.settled": { moved: boolean };
}

interface OtherEvents {
  /** With `isOfAgent`, only agents have given it their environments. */
  "supervisor.started": { process: ProcessId; socket: string; isOfAgent: boolean };
  "supervisor.ended": Empty;
  /** The subject identifies one task of a plan file. */
  "plan.started": { task: string };
  /** The subject identifies a name, so that its tasks can be found without a scan. */
  "name.given": { task: string };
  /** The subject identifies an agent on one machine. `streak` counts the limits that came right after a reset. */
  "agent.limited": { until: number; streak: number };
  /** Recorded for every turn of every agent. */
  "usage.recorded": { purpose: "draft" | "work" | "resolve"; task?: string; usage?: Usage };
  /** The subject of the two draft events identifies an intent. */
  "draft.made": { patterns: ScopeRequest; usage?: Usage };
  "draft.used": { task: string };
  /** `run` means that an agent would have started. */
  "claim.refused": {
    run?: boolean;
    intent: string;
    target: string;
    scope: Scope;
    blockers: { task: string; path: string }[];
  };
  /** `key` binds the result to the tree, the command, the set-up and the platform. */
  "check.finished": { key: string; tree: string; result: CheckResult; facts?: RunFacts; job?: number };
}

export type Events = TaskEvents & CardEvents & QueueEvents & OtherEvents;

export type EventOf<Table> = {
  [Type in keyof Table]: {
    seq: number;
    at: number;
    actor: Actor;
    subject: string;
    type: Type;
    version: number;
    data: Table[Type];
  };
}[keyof Table];

export type Event = EventOf<Events>;

/** The subject of events that belong to no task, card or queue. */
export const repositorySubject = "repository";
