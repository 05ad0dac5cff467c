// What the conflict editor is given, and gives back. Fields may be added, never renamed or removed.

import type { Answer, CheckResult, MechanicalMerge } from "./outcome.js";

export interface Side {
  /** As it stands on the markers. */
  name: string;
  commit: string;
}

/** The three versions of one block, each with its line breaks. */
export interface Block {
  current: string;
  ancestor: string;
  incoming: string;
}

export interface ConflictFile {
  path: string;
  /** The merged file with its markers. Its lines end in LF and it has no BOM: the commit gets the file's own back. */
  content: string;
  blocks: Block[];
  /** Lines of the sides themselves that look like markers, and may stay. */
  ownMarkers: string[];
  /** What is wrong with a file that has no block. */
  detail?: string;
  /** Why each side changed it. */
  intents: { current: string[]; incoming: string[] };
}

export interface Lockfile {
  path: string;
  /** What would regenerate it. */
  command: string;
}

export interface Committer {
  name: string;
  email: string;
  /** Absent if git's config does not ask for a signature. Without `key`, git chooses it. */
  signing?: { format: string; key?: string };
}

export interface Obstacle {
  path?: string;
  why: string;
}

export interface Merging {
  head: Side;
  base: Side;
  files: ConflictFile[];
  /** The base's copy of each goes in. */
  lockfiles: Lockfile[];
  merged: MechanicalMerge[];
  /** Absent if git does not know who the user is. */
  committer?: Committer;
}

export type Conflicts = Answer<{
  /** `none`: nothing is left to merge. `unsupported`: see `obstacles` and `commands`. */
  state: "editable" | "unsupported" | "none";
  title: string;
  /** What to keep drafts under. It stands for the repository, the subject and its base, however they were named. */
  draftKey: string;
  merging?: Merging;
  obstacles: Obstacle[];
  /** How to do it in a terminal instead. */
  commands: string[];
}>;

export interface HandResolution {
  /** The commits that were shown. */
  head: string;
  base: string;
  /** Every file that was offered, and no other. */
  files: { path: string; content: string }[];
  /** The lockfiles to run their tool on. */
  regenerate?: string[];
}

/** `passed` is false too when no check ran. */
export type Checked = Answer<{ passed: boolean; checks: CheckResult[] }>;
