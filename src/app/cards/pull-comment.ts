// The single comment for a pull request's card. Its first line stores the card's state, for workers without a journal.

import { join } from "shlex";
import * as z from "zod/mini";
import { shortId } from "../../base/words.js";
import { evidenceList } from "../../forge/evidence.js";
import type { Site } from "../../forge/forge.js";
import { codeBlock, inlineCode } from "../../forge/markdown.js";
import type { Closing, PullCard } from "../../model/cards/card.js";
import { closeReasons } from "../../model/cards/card.js";
import {
  type AttemptStart,
  attemptBranch,
  attemptNote,
  blockReasons,
  maxAttempts,
  type Recovered,
} from "../../model/cards/resolution.js";
import { upgradeClosing } from "../../model/upgrade.js";

export interface PostedState extends Recovered {
  card: string;
  /** Set once the card is closed. `head` is the commit it was about. `offered` is the branch with a fork's merge. */
  closed?: Closing & { head?: string; offered?: string };
}

const commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const strategy = z.enum(["both", "current", "incoming", "mix", "unresolved"]);
const posted = z.object({
  card: z.string().check(z.regex(/^K-[0-9a-z]{6}$/)),
  round: z.int(),
  attempts: z.array(
    z.object({
      number: z.int(),
      head: commit,
      incoming: commit,
      choices: z.array(z.object({ path: z.string(), hunk: z.optional(z.int()), strategy })),
      failed: z.optional(
        z.enum(["agent", "rules", "markers", "duplicates", "dropped-work", "repeat", "build", "lint", "tests"]),
      ),
      detail: z.optional(z.string()),
      fingerprint: z.optional(z.string()),
    }),
  ),
  block: z.optional(z.object({ reason: z.enum(blockReasons), note: z.string(), head: z.optional(commit) })),
  cleared: z.optional(commit),
  closed: z.optional(
    z.object({
      reason: z.optional(z.enum(closeReasons)),
      answer: z.string(),
      head: z.optional(commit),
      offered: z.optional(z.string().check(z.regex(/^ambit\/K-\w+\/a\d+$/))),
    }),
  ),
});

/** Reads the card's state only from the very start of a comment, so that a reply that quotes it is ignored. */
export function readComment(body: string): PostedState | undefined {
  const [, encoded] = /^<!-- ambit-card ([A-Za-z0-9+/=]+) -->/.exec(body) ?? [];
  try {
    if (!encoded) return undefined;
    const { closed, ...state } = posted.parse(JSON.parse(Buffer.from(encoded, "base64").toString()));
    return closed ? { ...state, closed: { ...closed, ...upgradeClosing(closed) } } : state;
  } catch {
    return undefined; // Somebody has edited the comment.
  }
}

/** The limit for each attempt, so that five attempts of any size fit in one comment. */
const maxChoicesBytes = 3000;

/** A `starting` attempt is recorded as failed, which is correct if its worker never reports a result. */
export function postedStateOf(
  { id, answer, closeReason: reason = "other", question, resolution }: PullCard,
  starting?: AttemptStart,
): PostedState {
  const { round, block, cleared, resolved, head } = resolution;
  const attempts: PostedState["attempts"] = resolution.attempts.map(({ output: _, tree: __, choices, ...rest }) => {
    let length = 0;
    const fits = (choice: object) => {
      length += Buffer.byteLength(JSON.stringify(choice));
      return length <= maxChoicesBytes;
    };
    return { ...rest, choices: choices.filter(fits) };
  });
  if (starting) attempts.push({ ...starting, choices: [], failed: "agent", detail: "its worker died" });
  const isOffered = reason === "resolved" && question.subject.fork && resolved;
  return {
    card: id,
    round,
    attempts,
    block: answer === undefined && block ? { ...block, note: block.note.slice(0, 2000) } : undefined,
    cleared,
    closed:
      answer === undefined
        ? undefined
        : { reason, answer, head, offered: isOffered ? attemptBranch(id, resolved.number) : undefined },
  };
}

export function labelsOf({ block, closed }: PostedState): string[] {
  return closed ? [] : ["merge-conflict", ...(block ? [`checkpoint:${block.reason}`] : [])];
}

function statusParagraphs(
  site: Site,
  card: PullCard,
  { block, closed, cleared }: PostedState,
  starting?: AttemptStart,
): string[] {
  const { id, question, resolution } = card;
  const { resolved } = resolution;
  const base = inlineCode(question.subject.base);
  if (closed?.offered && resolved) {
    const fetch = join(["git", "fetch", `${site.url}/${site.owner}/${site.name}.git`, closed.offered]);
    return [
      `**Resolved on attempt ${resolved.number}.** Ambit never pushes to a fork, so the merge with ${base} is on the branch ${inlineCode(closed.offered)} here. To use it, run this on the pull request's branch:`,
      codeBlock(`${fetch}\ngit merge FETCH_HEAD\ngit push`),
    ];
  }
  if (closed?.reason === "resolved" && resolved)
    return [`**Resolved on attempt ${resolved.number}.** ${base} is merged in, as ${resolved.commit}.`];
  if (resolution.edited) return [`**Resolved by hand.** ${base} is merged in, as ${resolution.edited}.`];
  if (closed) return [`**Closed:** ${inlineCode(closed.answer)}`];
  const label = inlineCode(`checkpoint:${block?.reason}`);
  // This command adds the card to a journal that does not have it yet.
  const resolve = `ambit resolve --pr ${question.subject.number}`;
  if (block?.reason === "fork_code") {
    return [
      `**This pull request conflicts with ${base}, and comes from a fork.** Resolving it would run its code, so it waits for a person.`,
      `After reading commit ${block.head}, someone with write access can clear it: remove the label ${label}, or run ${inlineCode(`${resolve}; ambit cards clear ${id} ${block.head?.slice(0, 16)}`)}. Each new push must be cleared again.`,
    ];
  }
  if (block) {
    return [
      `**This pull request conflicts with ${base}, and waits for a person.**`,
      codeBlock(block.note),
      `To try again, someone with write access can remove the label ${label}, or run ${inlineCode(`${resolve}; ambit cards retry ${id}`)}.`,
    ];
  }
  const now = starting ? `Attempt ${starting.number} of ${maxAttempts} has begun.` : "It waits for a worker.";
  return [
    `**This pull request conflicts with ${base}.** ${cleared ? `Commit ${shortId(cleared)} is cleared. ` : ""}${now}`,
  ];
}

export function writeComment(site: Site, card: PullCard, starting?: AttemptStart): string {
  const state = postedStateOf(card, starting);
  const { attempts, resolved } = card.resolution;
  const accepted = resolved?.accepted ? ["No check could confirm this merge, and a person accepted it."] : [];
  return [
    `<!-- ambit-card ${Buffer.from(JSON.stringify(state)).toString("base64")} -->`,
    `### Ambit: merge conflict ${inlineCode(card.id)}`,
    ...statusParagraphs(site, card, state, starting),
    ...(attempts.length > 0 ? [codeBlock(attempts.map((attempt) => attemptNote(attempt, 1000)).join("\n"))] : []),
    ...(resolved ? ["**Checks on the merge**", ...accepted, evidenceList(resolved.checks)] : []),
    ...(resolved?.remarks.length ? [codeBlock(resolved.remarks.join("\n"), 4000)] : []),
  ].join("\n\n");
}
