// What the board's pages are given. Fields may be added, never renamed or removed.

import type { Answer, CardSummary, PullSummary, QueueSummary, ScopeEntry, TaskSummary, Totals } from "./outcome.js";

/** A task in another's way, and a path that both scopes cover. */
export interface Wait {
  task: string;
  path: string;
}

export type Board = Answer<{
  /** The name of the checkout's folder. */
  repository: string;
  /** The newest event that this includes. */
  seq: number;
  tasks: TaskSummary[];
  queues: QueueSummary[];
  totals: Totals;
  /** How many checkpoints and reviews wait for a person. */
  decisions: number;
  /** The proposed tasks that the queue has sent back, such as for a failed check. */
  returned: string[];
}>;

export interface Claim {
  task: string;
  target: string;
  state: "live" | "waiting";
  scope: ScopeEntry[];
  waitsFor: Wait[];
}

export type Claims = Answer<{
  claims: Claim[];
  /** What the checkout's HEAD has at its root, and in each folder on the way to a claim. A folder ends in a slash. */
  tree: string[];
}>;

export interface Span {
  /** `checking` lasts from joining the queue to the verdict. `idle` is a proposal or a checkpoint that nobody works on. */
  kind: "waiting" | "working" | "checking" | "idle";
  /** ISO 8601. */
  from: string;
  /** Absent while it lasts. */
  to?: string;
}

export interface Lane {
  task: string;
  intent: string;
  spans: Span[];
}

export type Timeline = Answer<{ lanes: Lane[] }>;

export interface FileChange {
  path: string;
  change: "added" | "deleted" | "changed";
  /** The path, or its `path#symbol`s, where the scope does not cover the change. */
  undeclared: string[];
  added: number;
  removed: number;
  /** Its hunks, or git's account of a change that has none. Absent if it is too large to show. */
  patch?: string;
}

export type Changes = Answer<{ files: FileChange[] }>;

export type LogTail = Answer<{
  text: string;
  /** The file has more before this. */
  cut: boolean;
}>;

export type Action =
  "allow" | "trim" | "release" | "narrow" | "resume" | "wait" | "land" | "retry" | "accept" | "close" | "clear";

/** An answer that a card can be given. */
export interface Choice {
  action: Action;
  /** The task that it acts on. */
  task?: string;
  description: string;
  /** The commit that it is about, which the answer must name: a fork's for `clear`, and the merge for `accept`. */
  head?: string;
  /** Whether the answer carries words. */
  text?: "required" | "optional";
}

export interface Checkpoint {
  card: CardSummary;
  task?: TaskSummary;
  /** For an escalation: those in its way. */
  holders: { task: TaskSummary; path: string }[];
  /** What an agent has asked. */
  question?: string;
  /** Where its conflict can be resolved by hand. */
  editor?: string;
  /** A commit that is to be read before answering. The card's `changes` are its diff. */
  commit?: string;
  choices: Choice[];
}

export interface Review {
  task: TaskSummary;
  /** The commit that `land` would take on. */
  proposal: string;
}

export type Inbox = Answer<{
  /** Every open card, oldest first. Those that are `blocked` wait for a person. */
  checkpoints: Checkpoint[];
  reviews: Review[];
  /** The conflict cards among those that closed last. */
  closed: CardSummary[];
}>;

/** Without `repo`, no forge is set up, and `message` and `hints` say how to do that. */
export type Pulls = Answer<{ repo?: string; pulls: PullSummary[]; hints?: string[] }>;
