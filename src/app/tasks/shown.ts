// What a person was last shown of a task or a card, so that an answer which names no version is bound to that one.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { UserError } from "../../base/errors.js";
import { readJson, statOf, writeJson } from "../../base/files.js";
import { shortHash } from "../../base/ids.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { isCardId } from "../../model/cards/card.js";

/** From a glance to a full reading. A glance at a newer version does not stand in for reading it. */
const depths = ["list", "detail", "diff"] as const;

interface Shown {
  version: string;
  depth: (typeof depths)[number];
}

function folderOf({ stateDir }: Repo, subject: string): string {
  return join(stateDir, "shown", subject);
}

/** A file about what this person has seen of a task or a card. */
export function personalFile({ repo, caller }: Context<"repo" | "caller">, subject: string, kind?: string): string {
  return join(folderOf(repo, subject), `${shortHash(caller.actor.name)}${kind ? `.${kind}` : ""}.json`);
}

/** A damaged record matches no version, so the person looks again. */
function lastShown(ctx: Context<"repo" | "caller">, subject: string): Shown | undefined {
  const file = personalFile(ctx, subject);
  if (ctx.caller.actor.kind !== "person" || !statOf(file)) return undefined;
  const shown = attempt(() => readJson<Shown>(file));
  return typeof shown?.version === "string" ? shown : { version: "unknown", depth: "list" };
}

function howToRead(subject: string): string {
  return isCardId(subject) ? `ambit cards show ${subject}` : `ambit diff ${subject}`;
}

export function rememberShown(ctx: Context<"repo" | "caller" | "output">, subject: string, shown: Shown): void {
  if (ctx.caller.actor.kind !== "person") return;
  const before = lastShown(ctx, subject);
  if (before && depths.indexOf(shown.depth) < depths.indexOf(before.depth)) {
    if (before.version !== shown.version)
      ctx.output.note(`${subject} has changed since you read it. Read it again: ${howToRead(subject)}`);
    return;
  }
  // Looking must work where nothing can be written. No answer can be given there either.
  attempt(() => writeJson(personalFile(ctx, subject), shown));
}

export function changedSinceRead(subject: string, hints: string[] = []): UserError {
  return new UserError("head_moved", `${subject} has changed since you read it, so your answer was not applied.`, [
    ...hints,
    `Read it again: ${howToRead(subject)}`,
  ]);
}

/**
 * Compares the version that an answer names, or else the one last shown, with the current one. `unread` means that the
 * caller has named none and has never looked, as a script may.
 */
export function compareWithRead(
  ctx: Context<"repo" | "caller">,
  subject: string,
  named: string | undefined,
  isCurrent: (version: string) => boolean,
): "same" | "changed" | "unread" {
  const shown = lastShown(ctx, subject);
  const version = named ?? shown?.version;
  if (version === undefined) return "unread";
  if (!isCurrent(version)) return "changed";
  // Whoever names the current version has read it somewhere else, such as on the page.
  if (shown && !isCurrent(shown.version)) attempt(() => writeJson(personalFile(ctx, subject), { ...shown, version }));
  return "same";
}

export function forgetShown(repo: Repo, subject: string): void {
  rmSync(folderOf(repo, subject), { recursive: true, force: true });
}
