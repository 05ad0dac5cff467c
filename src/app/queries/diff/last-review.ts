// The version of a task that a person last read in full, or sent a note on, and what has changed since.

import { attempt } from "../../../base/attempt.js";
import { readJson, writeJson } from "../../../base/files.js";
import { listSome } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import { mergeTrees } from "../../../git/merge-tree.js";
import { editTree, entryAt, lookUp } from "../../../git/objects.js";
import type { Event } from "../../../model/events.js";
import { personalFile } from "../../tasks/shown.js";

export interface Version {
  base: string;
  tree: string;
}

interface Reviewed extends Version {
  /** The journal's position at that time. */
  seq: number;
  /** What it was compared with, if it was read with `--since-review`. */
  since?: Version;
}

type Reviewer = Context<"repo" | "caller">;

function isVersion(value: Partial<Version> | undefined): boolean {
  return [value?.base, value?.tree].every((id) => typeof id === "string" && /^[0-9a-f]{40,}$/.test(id));
}

function isSameVersion(a: Version, b: Version): boolean {
  return a.base === b.base && a.tree === b.tree;
}

function lastRead(ctx: Reviewer, task: string): Reviewed | undefined {
  const read = attempt(() => readJson<Reviewed>(personalFile(ctx, task, "read")));
  return read && isVersion(read) && (!read.since || isVersion(read.since)) ? read : undefined;
}

export async function rememberRead(ctx: Reviewer, task: string, version: Version, since?: Version): Promise<void> {
  if (ctx.caller.actor.kind !== "person") return;
  const read: Reviewed = { ...version, since, seq: await ctx.repo.store.lastSeq() };
  attempt(() => writeJson(personalFile(ctx, task, "read"), read));
}

function isNote(event: Event): boolean {
  return event.type === "message.sent" || (event.type === "task.resumed" && Boolean(event.data.message));
}

/** A note to an agent that is already at work again is not about the proposal that it has left behind. */
async function lastNotedOn({ repo, caller }: Reviewer, task: string): Promise<Reviewed | undefined> {
  let waiting: Version | undefined;
  let noted: Reviewed | undefined;
  for (const event of await repo.store.events({ subject: task })) {
    if (event.type === "scope.checked" || event.type === "proposal.trimmed") waiting = event.data.proposal;
    if (event.type === "turn.started") waiting = undefined;
    const isOwn = event.actor.kind === "person" && event.actor.name === caller.actor.name;
    if (waiting && isOwn && isNote(event)) noted = { base: waiting.base, tree: waiting.tree, seq: event.seq };
  }
  return noted;
}

async function lastReviewed(ctx: Reviewer, task: string): Promise<Reviewed | undefined> {
  if (ctx.caller.actor.kind !== "person") return undefined;
  const [read, noted] = [lastRead(ctx, task), await lastNotedOn(ctx, task)];
  return read && (!noted || read.seq >= noted.seq) ? read : noted;
}

/** The reviewed version to compare `work` with. It stays the same when `work` itself has been read since. */
export async function versionToCompare(ctx: Reviewer, task: string, work: Version) {
  const last = await lastReviewed(ctx, task);
  const isRepeated = last?.since !== undefined && isSameVersion(last, work);
  const found = isRepeated ? last.since : last;
  return { version: found && { base: found.base, tree: found.tree }, isRepeated };
}

/** The same, but never `work` itself. */
export async function earlierThan(ctx: Reviewer, task: string, work: Version): Promise<Version | undefined> {
  const { version } = await versionToCompare(ctx, task, work);
  return version && !isSameVersion(version, work) ? version : undefined;
}

/**
 * Returns the earlier version as it would be on the newer one's base, so that work which came from the target is on
 * both sides of the diff. Returns undefined if git no longer has that version.
 */
export async function carriedOnto(
  { repo: { git }, output }: Context<"repo" | "output">,
  earlier: Version,
  base: string,
): Promise<string | undefined> {
  if ((await lookUp(git, [earlier.base, earlier.tree])).includes(undefined)) return undefined;
  if (earlier.base === base) return earlier.tree;
  const { tree, clean, stages, messages } = await mergeTrees(git, earlier.base, earlier.tree, `${base}^{tree}`);
  if (clean) return tree;
  const paths = [...new Set([...stages.map(({ path }) => path), ...messages.flatMap(({ paths }) => paths)])];
  const edits = [];
  for (const path of paths) edits.push({ path, entry: await entryAt(git, base, path) });
  output.note(
    `What you reviewed conflicts with its newer base in ${listSome(paths)}, so all of the task's change there is shown.`,
  );
  // A folder that took a file's place is already in the merged tree.
  return editTree(
    git,
    tree,
    edits.filter(({ entry }) => entry?.mode !== "040000"),
  );
}
