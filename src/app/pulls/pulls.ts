import { hasCode, UserError } from "../../base/errors.js";
import { count, shortId } from "../../base/words.js";
import type { Project } from "../../context/project.js";
import { type Host, openHost } from "../../forge/open.js";
import { closedBecause, isPullCard } from "../../model/card.js";
import type { Answer, CardSummary, PullSummary } from "../../model/outcome.js";
import { summarizeConflict } from "../cards/conflict-card.js";
import { conflictCard } from "../cards/lease.js";
import { isOwnLabel, tryToMirror } from "../cards/mirror.js";
import { findCard, requirePerson } from "../tasks/find.js";
import { syncTaskPullRequests } from "../tasks/pull-request.js";
import { closePullCard, closeUnknownCard, openCardOf, syncPullCard } from "./cards.js";
import { hasScanned, rememberScan, scanOpenPulls, scanPulls } from "./scan.js";

export function repoOf({ site }: Host): string {
  return `${site.owner}/${site.name}`;
}

/** Opens the forge, and checks that the request is for this repository. */
export async function hostFor(project: Project, repo: string | undefined): Promise<Host> {
  const host = await openHost(project);
  if (repo === undefined || repo.toLowerCase() === repoOf(host).toLowerCase()) return host;
  throw new UserError("no-such-repo", `This is ${repoOf(host)}, not ${repo}.`, [
    "Start Ambit in a clone of that repository.",
  ]);
}

/** Lists the open pull requests with their conflicts. It files no card, and writes nothing to the forge. */
export async function listPulls(project: Project): Promise<Answer<{ repo: string; pulls: PullSummary[] }>> {
  const host = await openHost(project);
  const pulls = await Promise.all(
    (await scanOpenPulls(project, host)).map(async ({ pull, found }): Promise<PullSummary> => {
      const { number, title, url, author, branch, base } = pull;
      return {
        ...{ number, title, url, author, branch, base },
        fork: pull.from !== "here",
        head: found?.head,
        state: found?.state ?? "gone",
        conflicts: found?.paths ?? [],
        card: (await openCardOf(project.store, number))?.id,
      };
    }),
  );
  return { outcome: "ok", message: pulls.length > 0 ? "" : "No pull request is open.", repo: repoOf(host), pulls };
}

/**
 * Updates the card of every pull request, and every task that has a pull request. One failure does not stop the rest.
 */
export async function syncPulls(project: Project): Promise<Answer<{ cards: string[] }>> {
  const host = await openHost(project);
  const isFirst = !hasScanned(project);
  const scanned = await scanOpenPulls(project, host);
  const noteFailure = (what: string, work: Promise<unknown>) =>
    work.catch((error) => {
      // These errors would repeat for every remaining pull request.
      if (!hasCode(error) || ["interrupted", "rate-limited", "bad-token"].includes(error.code)) throw error;
      project.note(`${what}: ${error.message}`);
    });

  const cards: string[] = [];
  for (const one of scanned) {
    project.signal.throwIfAborted();
    await noteFailure(
      `#${one.pull.number}`,
      syncPullCard(project, host, one).then((card) => card && cards.push(card)),
    );
  }
  rememberScan(project, scanned);

  const open = new Set(scanned.map(({ pull }) => pull.number));
  for (const card of (await project.store.openCards()).filter(isPullCard)) {
    const { number } = card.question.subject;
    if (open.has(number)) continue;
    // An open pull request can be missing from the list if the list changed between two pages.
    const close = async () => {
      const { state } = await host.forge
        .pull(number)
        .catch((error) => (hasCode(error, "not-on-forge") ? { state: "deleted" } : Promise.reject(error)));
      if (state !== "open") await closePullCard(project, card, closedBecause(`#${number} was ${state}`));
    };
    await noteFailure(`#${number}`, close());
  }
  for (const pull of isFirst ? await host.forge.endedPulls() : [])
    if (pull.labels.some(isOwnLabel)) await noteFailure(`#${pull.number}`, closeUnknownCard(project, host, pull));
  await noteFailure(
    "Tasks with a pull request",
    syncTaskPullRequests(project, await project.store.openTasks(), { open }),
  );
  return {
    outcome: "ok",
    cards,
    message: `${count(scanned.length, "open pull request")}, ${cards.length} with a conflict's card.`,
  };
}

/** Files a pull request's card, or finds the open one. The answer has no `card` if there is no conflict. */
export async function filePull(project: Project, request: { number: number; repo?: string }): Promise<Answer<unknown>> {
  requirePerson(project, "file a conflict's card");
  const { number } = request;
  const host = await hostFor(project, request.repo);
  const pull = await host.forge.pull(number).catch((error) => {
    if (!hasCode(error, "not-on-forge")) throw error;
    throw new UserError(
      "no-such-pull",
      `${repoOf(host)} has no pull request #${number}, or the token may not see it.`,
      [`See the pull requests at ${host.site.url}/${repoOf(host)}/pulls`],
    );
  });
  if (pull.state !== "open") {
    const open = await openCardOf(project.store, number);
    if (open) await closePullCard(project, open, closedBecause(`#${number} was ${pull.state}`));
    return { outcome: "ok", message: `#${number} is ${pull.state}, so there is nothing to resolve.` };
  }
  const [scanned = { pull }] = await scanPulls(project, host, [pull]);
  const id = await syncPullCard(project, host, scanned, true);
  if (!id)
    return {
      outcome: "ok",
      message: scanned.found
        ? `#${number} merges with ${pull.base} without a conflict.`
        : `A branch of #${number} is gone.`,
    };
  const card = await summarizeConflict(project, await conflictCard(project.store, id));
  return { outcome: "ok", card, options: card.actions, message: `${card.title} (${id}).` };
}

/**
 * Allows Ambit to run one commit from a fork: the one that the card names. `commit` is the one that the person read.
 */
export async function clearCard(
  project: Project,
  request: { card: string; commit?: string },
): Promise<Answer<{ card: CardSummary }>> {
  requirePerson(project, "clear a fork's code");
  const { id } = await findCard(project, request.card);
  const head = await project.transact(async (tx) => {
    const card = await tx.get("cards", id);
    const block = card?.answer === undefined ? card?.resolution?.block : undefined;
    if (block?.reason !== "fork_code")
      throw new UserError("not-held", `${id} does not wait for a fork's code to be cleared.`, [
        `See it with: ambit cards show ${id}`,
      ]);
    if (request.commit && !block.head?.startsWith(request.commit.toLowerCase())) {
      throw new UserError(
        "head_moved",
        `${id} is now about commit ${shortId(block.head ?? "")}, not ${request.commit}.`,
        [`Read that one first: ambit cards show ${id}`],
      );
    }
    await tx.append(id, "card.cleared", { head: block.head });
    return block.head as string;
  });
  await tryToMirror(project, id);
  const card = await summarizeConflict(project, await conflictCard(project.store, id));
  return {
    outcome: "ok",
    card,
    options: card.actions.slice(0, 1),
    message: `Cleared commit ${shortId(head)} of ${id}, and no other. A running \`ambit worker\` will take it.`,
  };
}
