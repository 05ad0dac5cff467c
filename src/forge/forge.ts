import type { ForgeKind } from "../config/config.js";
import type { Ci } from "./ci.js";
import type { Remark } from "./reviews.js";

/** Where a repository is hosted. */
export interface Site {
  kind: ForgeKind;
  /** The forge's web address, with no slash at the end. */
  url: string;
  owner: string;
  name: string;
  /** The git remote that points to this repository. */
  remote: string;
  /** How long to wait for an answer, or for a rate limit to end. */
  timeoutMs: number;
}

export interface Pull {
  number: number;
  title: string;
  body: string;
  url: string;
  author: string;
  state: "open" | "closed" | "merged";
  /** The pull request's own branch. */
  branch: string;
  /** The branch that it merges into. Both forges call this "base". */
  base: string;
  /** Where its branch is: in this repository, in a fork, or in a fork that has been deleted. */
  from: "here" | "fork" | "gone";
  /** True if the pull request's own branch is the repository's default branch. */
  isFromDefault: boolean;
  labels: string[];
  mergeCommit?: string;
  /** When it was merged or closed, by the forge's clock. */
  endedAt?: number;
}

export interface Comment {
  id: number;
  author: string;
  body: string;
}

export interface LabelChange {
  label: string;
  removed: boolean;
  by: string;
}

/**
 * The operations that Ambit needs from a forge. Each throws a `UserError` on failure, and never sends a write twice.
 */
export interface Forge extends Ci {
  /** Throws unless the token is valid for this repository. */
  verify(): Promise<void>;
  /** The login of the token's user. */
  viewer(): Promise<string>;
  openPulls(): Promise<Pull[]>;
  /** One page of closed or merged pull requests, newest first. */
  endedPulls(): Promise<Pull[]>;
  pull(number: number): Promise<Pull>;
  createPull(pull: { branch: string; base: string; title: string; body: string }): Promise<Pull>;
  describePull(number: number, body: string): Promise<void>;
  changeBase(number: number, base: string): Promise<void>;
  closePull(number: number): Promise<void>;
  /** Oldest first. */
  comments(number: number): Promise<Comment[]>;
  /** What its reviews say, and their comments on lines. Drafts and dismissed reviews are left out. */
  reviewRemarks(number: number): Promise<Remark[]>;
  addComment(number: number, body: string): Promise<void>;
  editComment(id: number, body: string): Promise<void>;
  addLabel(number: number, label: string): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
  /** Oldest first. */
  labelChanges(number: number): Promise<LabelChange[]>;
  canWrite(user: string): Promise<boolean>;
}
