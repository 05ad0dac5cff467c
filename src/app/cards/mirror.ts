import { hasCode } from "../../base/errors.js";
import { shortHash } from "../../base/ids.js";
import { pause, withHeartbeat } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Comment } from "../../forge/forge.js";
import { type Host, openHost } from "../../forge/open.js";
import type { PullCard } from "../../model/cards/card.js";
import type { AttemptStart } from "../../model/cards/resolution.js";
import { labelsOf, type PostedState, postedStateOf, readComment, writeComment } from "./pull-comment.js";

const leaseMs = 10_000;

/** Returns Ambit's own comments, oldest first. The author is checked, because anybody can imitate such a comment. */
export async function ownComments(
  { forge, self }: Host,
  number: number,
): Promise<(Comment & { posted: PostedState })[]> {
  const comments = (await forge.comments(number)).flatMap((comment) => {
    const posted = readComment(comment.body);
    return posted ? { ...comment, posted } : [];
  });
  const login = comments.length > 0 ? (await self()).toLowerCase() : "";
  return comments.filter(({ author }) => author.toLowerCase() === login);
}

/** Runs `work` under a lock. Without it, two processes could both find no comment and both post one. */
async function withMirrorLock(repo: Repo, id: string, work: () => Promise<void>): Promise<void> {
  const subject = `mirror:${id}`;
  const tryLock = () =>
    repo.transact(async (tx) => {
      if (((await tx.leaseEnd(subject)) ?? 0) > tx.now) return false;
      await tx.extendLease(subject, leaseMs);
      return true;
    });
  while (!(await tryLock())) await pause(100);
  const heartbeat = () => repo.transact((tx) => tx.extendLease(subject, leaseMs));
  await withHeartbeat(leaseMs / 4, heartbeat, work).finally(() => repo.transact((tx) => tx.dropLease(subject)));
}

export function isOwnLabel(label: string): boolean {
  return label === "merge-conflict" || label.startsWith("checkpoint:");
}

/** Updates a pull request's labels and comment to match its card. `force` does so even if they seem up to date. */
export async function mirrorCard(
  ctx: Context<"repo" | "settings">,
  id: string,
  { starting, force }: { starting?: AttemptStart; force?: boolean } = {},
): Promise<void> {
  const host = await openHost(ctx);
  const { forge } = host;
  const pendingUpdate = async () => {
    const card = (await ctx.repo.store.get("cards", id)) as PullCard;
    const { running } = card.resolution;
    const started = starting ?? (running && { number: running.number, head: running.head, incoming: running.incoming });
    const body = writeComment(host.site, card, started);
    return force || card.resolution.mirrored?.digest !== shortHash(body) ? { card, body } : undefined;
  };
  if (!(await pendingUpdate())) return;

  await withMirrorLock(ctx.repo, id, async () => {
    const { card, body } = (await pendingUpdate()) ?? {};
    if (!card || !body) return;
    const { number } = card.question.subject;
    const state = postedStateOf(card);
    const wanted = labelsOf(state);
    const [{ labels }, comments] = [await forge.pull(number), await ownComments(host, number)];

    // Add the labels first. Then, if the comment names a block whose label is missing, somebody has removed the label.
    for (const label of wanted) if (!labels.includes(label)) await forge.addLabel(number, label);
    const own = comments.find(({ posted }) => posted.card === id);
    if (!own) await forge.addComment(number, body);
    else if (own.body !== body) await forge.editComment(own.id, body);

    // If the pull request has a newer card, that card controls the labels.
    const isLatest = !state.closed || (await ctx.repo.store.openCards(card.task)).length === 0;
    const previous = own ? labelsOf(own.posted) : [];
    for (const label of isLatest ? labels.filter((label) => previous.includes(label) && !wanted.includes(label)) : [])
      await forge.removeLabel(number, label).catch((error) => hasCode(error, "not-on-forge") || Promise.reject(error));
    await ctx.repo.transact((tx) => tx.append(id, "card.mirrored", { digest: shortHash(body), block: state.block }));
  });
}

/** Like `mirrorCard`, but a forge error is only a note: the change to the card is valid without the forge. */
export async function tryToMirror(ctx: Context<"repo" | "settings" | "output">, id: string): Promise<void> {
  await mirrorCard(ctx, id).catch((error) =>
    hasCode(error)
      ? ctx.output.note(`The pull request does not show this yet. ${error.message}`)
      : Promise.reject(error),
  );
}
