// What the conflict editor receives, and what it sends back. The fields called `base` are about the incoming side.

import * as z from "zod/mini";
import { mechanicalMerge } from "./card.js";
import { namedObject, optionalText, text, texts } from "./fields.js";
import { answerFields } from "./outcomes.js";
import { string } from "./requests.js";
import { checkResult } from "./task.js";

const side = namedObject("Side", {
  /** The label of this side on the conflict markers. */
  name: text,
  commit: text,
});

/** The three versions of one conflict block, each with its line breaks. */
export type Block = z.infer<typeof block>;
const block = namedObject("Block", { current: text, ancestor: text, incoming: text });

/** What tells a line of seven equals signs below a heading from a block's middle marker. */
export type Underlines = z.infer<typeof underlines>;
const underlines = z.object({
  /** Whether a heading may be underlined in this kind of file. */
  isProse: z.boolean(),
  /** The line above each such line that a side already had. */
  titles: texts,
  /** The lines that would stand above or below a middle marker which was left behind. */
  above: texts,
  below: texts,
});

export type ConflictFile = z.infer<typeof conflictFile>;
const conflictFile = namedObject("ConflictFile", {
  path: text,
  /** The merged file with its markers, with LF line endings and no BOM. The commit restores the file's own. */
  content: text,
  blocks: z.array(block),
  /** Lines that look like markers but were already in one of the sides. They may stay. */
  ownMarkers: texts,
  underlines,
  /** What is wrong with a file that has no block. */
  detail: optionalText,
  /** Why each side changed the file. */
  intents: z.object({ current: texts, incoming: texts }),
});

/** A conflict that has no text to edit. It is settled by taking one side's version. */
export type WholeFile = z.infer<typeof wholeFile>;
const wholeFile = namedObject("WholeFile", {
  path: text,
  why: text,
  /** The paths at which each side has the file. None if it has deleted it. */
  current: texts,
  incoming: texts,
});

export type Lockfile = z.infer<typeof lockfile>;
const lockfile = namedObject("Lockfile", {
  path: text,
  /** The program that regenerates the lockfile, and its whole command. */
  tool: text,
  command: text,
});

export type Committer = z.infer<typeof committer>;
const committer = namedObject("Committer", {
  name: text,
  email: text,
  /** Absent if git's config does not ask for a signature. If `key` is absent, git chooses the key. */
  signing: z.optional(z.object({ format: text, key: optionalText })),
});

export type Obstacle = z.infer<typeof obstacle>;
const obstacle = namedObject("Obstacle", { path: optionalText, why: text });

export type Merging = z.infer<typeof merging>;
const merging = namedObject("Merging", {
  /** The current side. */
  head: side,
  /** The incoming side. */
  base: side,
  files: z.array(conflictFile),
  wholeFiles: z.array(wholeFile),
  /** The merge takes the incoming side's copy of each. */
  lockfiles: z.array(lockfile),
  merged: z.array(mechanicalMerge),
  /** Absent if git does not know who the user is. */
  committer: z.optional(committer),
});

export type Conflicts = z.infer<typeof conflicts>;
export const conflicts = namedObject("Conflicts", {
  ...answerFields,
  /** `none`: nothing is left to merge. `unsupported`: see `obstacles` and `commands`. */
  state: z.enum(["editable", "unsupported", "none"]),
  title: text,
  merging: z.optional(merging),
  obstacles: z.array(obstacle),
  /** How to resolve the conflicts in a terminal instead. */
  commands: texts,
  /** The key to store drafts under. It identifies the repository and both sides, however the request named them. */
  draftKey: text,
});

/** `passed` is also false when no check ran. */
export type Checked = z.infer<typeof checked>;
export const checked = namedObject("Checked", { ...answerFields, passed: z.boolean(), checks: z.array(checkResult) });

const notACommitId = "must be a commit's full id";
export const commitId = z.string(notACommitId).check(z.regex(/^[0-9a-f]{40,64}$/, notACommitId));

const path = string.check(z.maxLength(4096, "is too long"));
const content = string.check(z.refine((text) => !/\p{Surrogate}/u.test(text), "must be well-formed Unicode"));
const notSides = 'must be a list of {path, side}, with "current" or "incoming"';
const notFiles = "must be a list of {path, content}";

export type HandResolution = z.infer<typeof handResolution>;
export const handResolution = z.object({
  /** The commit that the editor showed as the current side. */
  head: commitId,
  /** The commit that the editor showed as the incoming side. */
  base: commitId,
  /** Exactly the files that the editor was given. */
  files: z.array(z.strictObject({ path, content }, notFiles), notFiles),
  /** The side to take for each of `wholeFiles`. */
  sides: z.optional(
    z.array(z.strictObject({ path, side: z.enum(["current", "incoming"], notSides) }, notSides), notSides),
  ),
  /** The lockfiles to regenerate. */
  regenerate: z.optional(z.array(path, "must be a list")),
});
