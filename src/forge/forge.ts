import type { ForgeKind } from "../config/config.js";

/** Where a repository is hosted. */
export interface Site {
  kind: ForgeKind;
  /** The forge's web address, with no slash at the end. */
  url: string;
  owner: string;
  name: string;
  /** The git remote that leads there. */
  remote: string;
  /** How long to wait for an answer, or for a rate limit to end. */
  patienceMs: number;
}

export interface Pull {
  number: number;
  title: string;
  body: string;
  url: string;
  author: string;
  state: "open" | "closed" | "merged";
  /** The head's. */
  branch: string;
  base: string;
  /** `gone` is a fork that has been deleted. */
  from: "here" | "fork" | "gone";
  /** Its head is the repository's default branch. */
  isFromDefault: boolean;
  labels: string[];
  mergeCommit?: string;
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

/** What Ambit needs of a forge. A failure is a `UserError`, and no write is sent twice. */
export interface Forge {
  /** Throws unless the token is good for this repository. */
  verify(): Promise<void>;
  /** The login that the token writes as. */
  viewer(): Promise<string>;
  openPulls(): Promise<Pull[]>;
  /** One page of those that are closed or merged, the latest first. */
  endedPulls(): Promise<Pull[]>;
  pull(number: number): Promise<Pull>;
  createPull(pull: { branch: string; base: string; title: string; body: string }): Promise<Pull>;
  describePull(number: number, body: string): Promise<void>;
  /** Oldest first. */
  comments(number: number): Promise<Comment[]>;
  addComment(number: number, body: string): Promise<void>;
  editComment(id: number, body: string): Promise<void>;
  addLabel(number: number, label: string): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
  /** Oldest first. */
  labelChanges(number: number): Promise<LabelChange[]>;
  canWrite(user: string): Promise<boolean>;
}
