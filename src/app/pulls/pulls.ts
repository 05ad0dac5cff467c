import { hasCode, UserError } from "../../base/errors.js";
import { count, shortId } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { type Host, openHost } from "../../forge/open.js";
import { closedBecause, isPullCard } from "../../model/cards/card.js";
import type { Answer, CardSummary, PullSummary } from "../../model/outcome.js";
import { pushedBy } from "../../model/stack/pulls.js";
import { isCommit } from "../../model/version.js";
import { summarizeConflict } from "../cards/conflict-card.js";
import { conflictCard } from "../cards/lease.js";
import { isOwnLabel, tryToMirror } from "../cards/mirror.js";
import { findCard, requirePerson } from "../tasks/find.js";
import { syncTaskPullRequests } from "../tasks/pull-request.js";
import { changedSinceRead, compareWithRead } from "../tasks/shown.js";
import { isLeftToBot } from "./bots.js";
import { closePullCard, closeUnknownCard, offeredBranch, openCardOf, syncPullCard } from "./cards.js";
import { hasScanned, rememberScan, scanOpenPulls, scanPulls } from "./scan.js";

export function repoOf({ site }: Host): string {
  return `${site.owner}/${site.name}`;
}

/** Opens the forge, and checks that the request is for this repository. */
export async function hostFor(ctx: Context<"repo" | "settings">, repo: string | undefined): Promise<Host> {
  const host = await openHost(ctx);
  if (repo === undefined || repo.toLowerCase() === repoOf(host).toLowerCase()) return host;
  throw new UserError("no-such-repo", `This is ${repoOf(host)}, not ${repo}.`, [
    "Start Ambit in a clone of that repository.",
  ]);
}

/** Lists the open pull requests with their conflicts. It files no card, and writes nothing to the forge. */
export async function listPulls(
  ctx: Context<"repo" | "settings" | "signal">,
): Promise<Answer<{ repo: string; pulls: PullSummary[] }>> {
  const host = await openHost(ctx);
  const pulls = await Promise.all(
    (await scanOpenPulls(ctx, host)).map(async ({ pull, found }): Promise<PullSummary> => {
      const { number, title, url, author, branch, base } = pull;
      const card = await openCardOf(ctx.repo.store, number);
      return {
        ...{ number, title, url, author, branch, base },
        fork: pull.from !== "here",
        head: found?.head,
        state: found?.state ?? "gone",
        conflicts: found?.paths ?? [],
        card: card?.id,
        offered: await offeredBranch(ctx.repo, host, { pull, found }),
      };
    }),
  );
  return { outcome: "ok", message: pulls.length > 0 ? "" : "No pull request is open.", repo: repoOf(host), pulls };
}

function noteFailure({ output }: Context<"output">, what: string, work: Promise<unknown>): Promise<unknown> {
  return work.catch((error) => {
    // These errors would repeat for every remaining pull request.
    if (!hasCode(error) || ["interrupted", "rate-limited", "bad-token"].includes(error.code)) throw error;
    output.note(`${what}: ${error.message}`);
  });
}

/** Closes the card of each pull request that is not among the `open` ones. */
export async function closeEndedPulls(ctx: Context<"repo" | "settings" | "output">, open: Set<number>): Promise<void> {
  const host = await openHost(ctx);
  for (const card of (await ctx.repo.store.openCards()).filter(isPullCard)) {
    const { number } = card.question.subject;
    if (open.has(number)) continue;
    // An open pull request can be missing from the list if the list changed between two pages.
    const close = async () => {
      const { state } = await host.forge
        .pull(number)
        .catch((error) => (hasCode(error, "not-on-forge") ? { state: "deleted" } : Promise.reject(error)));
      if (state !== "open") await closePullCard(ctx, card, closedBecause(`#${number} was ${state}`));
    };
    await noteFailure(ctx, `#${number}`, close());
  }
}

/**
 * Updates the card of every pull request, and every task that has a pull request. One failure does not stop the rest.
 */
export async function syncPulls(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
): Promise<Answer<{ cards: string[] }>> {
  const host = await openHost(ctx);
  const isFirst = !hasScanned(ctx.repo);
  const scanned = await scanOpenPulls(ctx, host);
  const open = new Set(scanned.map(({ pull }) => pull.number));
  await noteFailure(
    ctx,
    "Tasks with a pull request",
    syncTaskPullRequests(ctx, await ctx.repo.store.openTasks(), { open }),
  );
  // A child that is following its parent resolves its own conflicts.
  const following = (await ctx.repo.store.openTasks())
    .filter(({ isBehind, earlierPush }) => isBehind ?? earlierPush)
    .map((task) => pushedBy(task)?.number);

  const cards: string[] = [];
  for (const one of scanned.filter(({ pull }) => !following.includes(pull.number))) {
    ctx.signal.throwIfAborted();
    if (await isLeftToBot(ctx, one)) continue;
    await noteFailure(
      ctx,
      `#${one.pull.number}`,
      syncPullCard(ctx, host, one).then((card) => card && cards.push(card)),
    );
  }
  rememberScan(ctx.repo, scanned);

  await closeEndedPulls(ctx, open);
  for (const pull of isFirst ? await host.forge.endedPulls() : [])
    if (pull.labels.some(isOwnLabel)) await noteFailure(ctx, `#${pull.number}`, closeUnknownCard(ctx, host, pull));
  return {
    outcome: "ok",
    cards,
    message: `${count(scanned.length, "open pull request")}, ${cards.length} with a conflict's card.`,
  };
}

/** Files a pull request's card, or finds the open one. The answer has no `card` if there is no conflict. */
export async function filePull(
  ctx: Context<"repo" | "settings" | "caller" | "signal">,
  request: { number: number; repo?: string },
): Promise<Answer<unknown>> {
  requirePerson(ctx.caller, "file a conflict's card");
  const { number } = request;
  const host = await hostFor(ctx, request.repo);
  const pull = await host.forge.pull(number).catch((error) => {
    if (!hasCode(error, "not-on-forge")) throw error;
    throw new UserError(
      "no-such-pull",
      `${repoOf(host)} has no pull request #${number}, or the token may not see it.`,
      [`See the pull requests at ${host.site.url}/${repoOf(host)}/pulls`],
    );
  });
  if (pull.state !== "open") {
    const open = await openCardOf(ctx.repo.store, number);
    if (open) await closePullCard(ctx, open, closedBecause(`#${number} was ${pull.state}`));
    return { outcome: "ok", message: `#${number} is ${pull.state}, so there is nothing to resolve.` };
  }
  const [scanned = { pull }] = await scanPulls(ctx, host, [pull]);
  const offered = await offeredBranch(ctx.repo, host, scanned);
  if (offered)
    return { outcome: "ok", message: `#${number} is resolved on the branch ${offered}, which waits for its author.` };
  const id = await syncPullCard(ctx, host, scanned, true);
  if (!id)
    return {
      outcome: "ok",
      message: scanned.found
        ? `#${number} merges with ${pull.base} without a conflict.`
        : `A branch of #${number} is gone.`,
    };
  const card = await summarizeConflict(ctx.repo, await conflictCard(ctx.repo.store, id));
  return { outcome: "ok", card, options: card.actions, message: `${card.title} (${id}).` };
}

/**
 * Allows Ambit to run one commit from a fork: the one that the card names. `commit` is the one that the person read.
 */
export async function clearCard(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: { card: string; commit?: string },
): Promise<Answer<{ card: CardSummary }>> {
  requirePerson(ctx.caller, "clear a fork's code");
  const { id } = await findCard(ctx.repo, request.card);
  const head = await ctx.repo.transact(async (tx) => {
    const card = await tx.get("cards", id);
    const block = card?.answer === undefined ? card?.resolution?.block : undefined;
    if (block?.reason !== "fork_code")
      throw new UserError("not-held", `${id} does not wait for a fork's code to be cleared.`, [
        `See it with: ambit cards show ${id}`,
      ]);
    if (request.commit && !isCommit(block.head, request.commit)) {
      throw new UserError(
        "head_moved",
        `${id} is now about commit ${shortId(block.head ?? "")}, not ${request.commit}.`,
        [`Read that one first: ambit cards show ${id}`],
      );
    }
    if (compareWithRead(ctx, id, request.commit, (commit) => isCommit(block.head, commit)) === "changed")
      throw changedSinceRead(id);
    await tx.append(id, "card.cleared", { head: block.head });
    return block.head as string;
  });
  await tryToMirror(ctx, id);
  const card = await summarizeConflict(ctx.repo, await conflictCard(ctx.repo.store, id));
  return {
    outcome: "ok",
    card,
    options: card.actions.slice(0, 1),
    message: `Cleared commit ${shortId(head)} of ${id}, and no other. A running \`ambit worker\` will take it.`,
  };
}
