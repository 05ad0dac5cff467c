// The parts of replies that describe cards and conflicts.

import * as z from "zod/mini";
import { namedObject, optionalText, text, texts } from "./fields.js";
import { option, pullLink } from "./task.js";

export type ConflictKind = z.infer<typeof conflictKind>;
const conflictKind = z.enum([
  "text",
  "add/add",
  "modify/delete",
  "rename",
  "binary",
  "symlink",
  "mode",
  "directory",
  "submodule",
  // Ambit finds the last three kinds in files that git merged without a conflict.
  "lockfile",
  "duplicate",
  "changelog",
]);

export type Conflict = z.infer<typeof conflict>;
const conflict = z.object({
  path: text,
  kind: conflictKind,
  /** What is wrong and what to do, if the file itself does not show it. */
  detail: optionalText,
  /** For a `duplicate`: the names that appear twice. */
  symbols: z.optional(texts),
});

/** A conflict that Ambit merged by rule, without an agent. */
export type MechanicalMerge = z.infer<typeof mechanicalMerge>;
export const mechanicalMerge = namedObject("MechanicalMerge", {
  path: text,
  /** `imports`, `declarations`, `neighbours`, `changelog`, `json`, `yaml`, `toml`, `go.mod` or `lockfile`. */
  rule: text,
});

/** @public */
export type Reconciliation = z.infer<typeof reconciliation>;
export const reconciliation = z.object({
  workspace: text,
  /** The prompt for the agent that resolves the conflicts. */
  prompt: text,
  /** What each side is for. Absent if the conflict is on another machine, and has not been prepared there. */
  intents: z.optional(z.object({ current: texts, incoming: texts })),
  /** The target's commit. */
  accepted: text,
  /** The task's commit. */
  proposed: text,
  conflicts: z.array(conflict),
});

export type Attempt = z.infer<typeof attempt>;
const attempt = namedObject("Attempt", {
  number: z.int(),
  head: text,
  incoming: text,
  /** Which side the result kept, for each hunk and for each conflict that has no markers. */
  choices: z.array(
    z.object({
      path: text,
      hunk: z.optional(z.int()),
      strategy: z.enum(["both", "current", "incoming", "mix", "unresolved"]),
    }),
  ),
  /** Absent if the attempt passed. */
  failed: z.optional(
    z.enum(["agent", "rules", "markers", "duplicates", "dropped-work", "repeat", "build", "lint", "tests"]),
  ),
  /** Identifiers only, such as the name of a check. */
  detail: optionalText,
});

export type CardSummary = z.infer<typeof card>;
export const card = namedObject("Card", {
  id: text,
  kind: text,
  /** Absent for the conflict of a branch or a pull request. */
  task: optionalText,
  pull: z.optional(pullLink),
  labels: texts,
  state: z.enum(["backlog", "working", "blocked", "closed"]),
  notes: texts,
  actions: z.array(option),
  /** What an answer applies to: the version of a proposal, a fork's commit, or a merge. */
  version: optionalText,
  /** Only conflict cards have this field and the fields below. */
  title: optionalText,
  assignee: optionalText,
  /** For example "Attempt 3 of 5", or "Resolved on attempt 2". */
  progress: optionalText,
  /** The attempts of the current round. */
  attempts: z.optional(z.array(attempt)),
  /** The attempts of earlier rounds. */
  earlierAttempts: z.optional(z.array(attempt)),
  /** For one card: why each attempt of the current round failed, and the file with the resolver's output. */
  evidence: z.optional(z.array(z.object({ number: z.int(), output: optionalText, log: optionalText }))),
  /** For one card: the hints that its rounds were given, oldest first. */
  hints: z.optional(texts),
  /** Those of `notes` that are not about an attempt. */
  otherNotes: z.optional(texts),
  /** The one of `notes` that says why the resolver stopped. */
  blockNote: optionalText,
  /** The commit of a merge that has passed. */
  resolution: optionalText,
});

export type PullSummary = z.infer<typeof pull>;
export const pull = namedObject("Pull", {
  ...pullLink.shape,
  title: text,
  author: text,
  branch: text,
  /** The branch that the pull request would be merged into. */
  base: text,
  fork: z.boolean(),
  head: optionalText,
  /** `unrelated`: the branches have no merge base. `gone`: one of the branches no longer exists. */
  state: z.enum(["clean", "conflicted", "unrelated", "gone"]),
  conflicts: texts,
  /** The id of the pull request's open card. */
  card: optionalText,
  /** For a fork: the branch with a merge that resolves the conflict, and waits for the author to take it. */
  offered: optionalText,
});
