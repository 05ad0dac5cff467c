// Keeps a pull request's card consistent with the state in git and on the forge.

import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Pull } from "../../forge/forge.js";
import type { Host } from "../../forge/open.js";
import type { Closing } from "../../model/cards/card.js";
import { closedBecause, closings, isPullCard, type PullCard } from "../../model/cards/card.js";
import { type Block, type PullSubject, pullKey } from "../../model/cards/resolution.js";
import { blockCard, fileConflict } from "../../store/cards.js";
import type { Reader } from "../../store/reader.js";
import { reopenCard } from "../cards/conflict-card.js";
import { isBeingWorked } from "../cards/lease.js";
import { isOwnLabel, mirrorCard, ownComments } from "../cards/mirror.js";
import { type PostedState, postedStateOf } from "../cards/pull-comment.js";
import { type Scanned, tryMerge } from "./scan.js";
import { blockForHead } from "./source.js";

type Found = Required<Omit<Scanned, "failed">>;

export async function openCardOf(reader: Reader, number: number): Promise<PullCard | undefined> {
  return (await reader.openCards(pullKey(number))).find(isPullCard);
}

function subjectOf({ number, title, url, branch, base, from }: Pull): PullSubject {
  return { kind: "pull", number, title: redact(title), url, branch, base, fork: from !== "here" };
}

/** Returns the state of the pull request's last card. If this journal has that card, it overrides the comment. */
async function lastPosted(
  ctx: Context<"repo" | "settings">,
  host: Host,
  { number }: Pull,
): Promise<PostedState | undefined> {
  const posted = (await ownComments(host, number)).at(-1)?.posted;
  const card = posted && (await ctx.repo.store.get("cards", posted.card));
  if (!card) return posted;
  if (!isPullCard(card) || card.question.subject.number !== number) return undefined;
  await mirrorCard(ctx, card.id);
  return postedStateOf(card);
}

/** Files a card. If the pull request's comment describes an open card, that card is restored from the comment. */
function filePullCard(repo: Repo, pull: Pull, last: PostedState | undefined): Promise<string> {
  return repo.transact(async (tx) => {
    const open = await openCardOf(tx, pull.number);
    if (open) return open.id;
    const subject = subjectOf(pull);
    if (last && !last.closed && !(await tx.get("cards", last.card))) {
      const { card, closed: _, ...state } = last;
      await tx.append(card, "card.filed", {
        task: pullKey(pull.number),
        question: { kind: "merge-conflict", subject },
      });
      await tx.append(card, "card.recovered", state);
      return card;
    }
    const id = await fileConflict(tx, subject);
    if (last?.cleared) await tx.append(id, "card.cleared", { head: last.cleared });
    return id;
  });
}

/** Whether a person closed the card for this head, or the author was offered a merge that is still valid. */
async function isAnswered(
  repo: Repo,
  host: Host,
  { pull, found }: Found,
  { closed, cleared }: PostedState,
): Promise<boolean> {
  if (closed?.head !== found.head) return false;
  // The worker may use the user's merge drivers on a cleared head, but the scan may not.
  if (closed.reason === "merges-cleanly" && cleared === found.head)
    return (await tryMerge(repo, { from: "here" }, found.head, found.incoming)).state === "clean";
  if (!closed.offered) return closed.reason === "by-person";
  const offered = await host.remote.tip(closed.offered);
  return !offered || (await tryMerge(repo, pull, offered, found.incoming)).state === "clean";
}

/** For a fork that still conflicts: the branch with the resolver's merge, while that resolves it and no card is open. */
export async function offeredBranch(repo: Repo, host: Host, { pull, found }: Scanned): Promise<string | undefined> {
  if (pull.from === "here" || found?.state !== "conflicted" || (await openCardOf(repo.store, pull.number)))
    return undefined;
  const posted = (await ownComments(host, pull.number)).at(-1)?.posted;
  // The comment is updated only after the card has closed.
  const card = posted && (await repo.store.get("cards", posted.card));
  const { offered, head } = (card && isPullCard(card) ? postedStateOf(card) : posted)?.closed ?? {};
  const merge = offered && head === found.head && (await host.remote.tip(offered));
  return merge && (await tryMerge(repo, pull, merge, found.incoming)).state === "clean" ? offered : undefined;
}

/** Returns who removed a checkpoint's label, if they have write access. */
async function whoRemovedLabel({ forge }: Host, number: number, label: string): Promise<string | undefined> {
  const last = (await forge.labelChanges(number)).findLast((change) => change.label === label);
  return last?.removed && last.by && (await forge.canWrite(last.by)) ? last.by : undefined;
}

/**
 * Removing the label answers the block that the pull request showed at that time. For a fork, it clears only that head:
 * not a commit that was pushed later, or that Ambit had not seen yet.
 */
async function applyLabelRemoval(
  ctx: Context<"repo" | "settings">,
  host: Host,
  pull: Pull,
  { id, resolution }: PullCard,
): Promise<void> {
  const shown = resolution.mirrored?.block;
  const label = `checkpoint:${shown?.reason}`;
  if (!shown || resolution.block?.reason !== shown.reason || pull.labels.includes(label)) return;
  // The list of pull requests may have been fetched before the label was added.
  if ((await host.forge.pull(pull.number)).labels.includes(label)) return;
  const name = await whoRemovedLabel(host, pull.number, label);
  if (!name) return mirrorCard(ctx, id, { force: true });
  await ctx.repo.store.transact({ kind: "person", name }, async (tx) => {
    const card = await openCardOf(tx, pull.number);
    const now = card?.resolution;
    if (
      card?.id !== id ||
      !now?.block ||
      now.round !== resolution.round ||
      now.mirrored?.digest !== resolution.mirrored?.digest
    )
      return;
    if (shown.reason === "fork_code") await tx.append(id, "card.cleared", { head: shown.head });
    else await reopenCard(tx, card);
  });
}

/** Blocks a card that no worker could resolve, so that the pull request shows this even when no worker is running. */
function updateBlockForHead(repo: Repo, { pull, found }: Found): Promise<void> {
  return repo.transact(async (tx) => {
    const card = await openCardOf(tx, pull.number);
    if (!card) return;
    const { block, cleared, head } = card.resolution;
    if (head !== found.head) await tx.append(card.id, "card.seen", { head: found.head });
    // A worker reads the head again before it runs anything.
    if ((block && block.reason !== "fork_code") || (await isBeingWorked(tx, card))) return;
    const unrelated: Block = {
      reason: "cannot-merge",
      note: `${pull.branch} and ${pull.base} have no commit in common`,
    };
    const newBlock = found.state === "unrelated" ? unrelated : blockForHead(pull, found.head, cleared);
    if (newBlock && (newBlock.reason !== block?.reason || newBlock.head !== block.head))
      await blockCard(tx, card, newBlock);
    else if (block && !newBlock) await tx.append(card.id, "card.cleared", {});
  });
}

/** Closes the card, unless a worker is delivering it: that worker may have pushed the merge and must record it. */
export async function closePullCard(
  ctx: Context<"repo" | "settings">,
  { id }: PullCard,
  closing: Closing,
): Promise<void> {
  await ctx.repo.transact(async (tx) => {
    const card = (await tx.get("cards", id)) as PullCard;
    const isDelivering = card.resolution.resolved !== undefined && (await isBeingWorked(tx, card));
    if (card.answer === undefined && !isDelivering) await tx.append(id, "card.closed", closing);
  });
  await mirrorCard(ctx, id);
}

/** Closes the card of a pull request that ended while no journal had that card. */
export async function closeUnknownCard(ctx: Context<"repo" | "settings">, host: Host, pull: Pull): Promise<void> {
  const last = await lastPosted(ctx, host, pull);
  if (!last || last.closed) return;
  await closePullCard(
    ctx,
    (await ctx.repo.store.get("cards", await filePullCard(ctx.repo, pull, last))) as PullCard,
    closedBecause(`#${pull.number} was ${pull.state}`),
  );
}

/**
 * Files, blocks, answers or closes a pull request's card, and returns its id if it is open. `byHand` files a card even
 * for a head that a person has already answered.
 */
export async function syncPullCard(
  ctx: Context<"repo" | "settings">,
  host: Host,
  scanned: Scanned,
  byHand = false,
): Promise<string | undefined> {
  const { pull, found, failed } = scanned;
  if (failed)
    throw new UserError("cannot-merge", `Git could not merge #${pull.number} with ${pull.base}: ${failed}`, [
      `Try again. If it fails again, merge ${pull.base} into the pull request with git, and push it.`,
    ]);
  let card = await openCardOf(ctx.repo.store, pull.number);
  const isConflicted = found !== undefined && found.state !== "clean";

  if (
    !card &&
    found &&
    (isConflicted ? byHand || !found.leftAlone : !found.leftAlone && pull.labels.some(isOwnLabel))
  ) {
    const last = await lastPosted(ctx, host, pull);
    const needsCard = isConflicted
      ? byHand || !last || !(await isAnswered(ctx.repo, host, { pull, found }, last))
      : last && !last.closed;
    if (needsCard) await filePullCard(ctx.repo, pull, last);
    else found.leftAlone = true;
    card = await openCardOf(ctx.repo.store, pull.number);
  }
  if (!card) return undefined;
  if (!isConflicted)
    return void (await closePullCard(
      ctx,
      card,
      found ? closings.mergesCleanly : closedBecause("one of its branches is gone"),
    ));

  await applyLabelRemoval(ctx, host, pull, card);
  await updateBlockForHead(ctx.repo, { pull, found });
  await mirrorCard(ctx, card.id);
  return card.id;
}
