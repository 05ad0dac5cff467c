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
import { followReviews } from "../tasks/pull-request.js";
import { closeForgotten, closePullCard, keepCard, openCardOf } from "./cards.js";
import { hasScanned, rememberScan, scanOpenPulls, scanPulls } from "./scan.js";

export function repoOf({ site }: Host): string {
  return `${site.owner}/${site.name}`;
}

/** The forge, after making sure that a request means this repository. */
export async function hostFor(project: Project, repo: string | undefined): Promise<Host> {
  const host = await openHost(project);
  if (repo === undefined || repo.toLowerCase() === repoOf(host).toLowerCase()) return host;
  throw new UserError("no-such-repo", `This is ${repoOf(host)}, not ${repo}.`, [
    "Start Ambit in a clone of that repository.",
  ]);
}

/** The open pull requests, with their conflicts. It files nothing, and writes nothing on the forge. */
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

/** Brings every pull request's card, and every task in review, up to date. One that fails does not stop the others. */
export async function syncPulls(project: Project): Promise<Answer<{ cards: string[] }>> {
  const host = await openHost(project);
  const isFirst = !hasScanned(project);
  const scanned = await scanOpenPulls(project, host);
  const apart = (what: string, work: Promise<unknown>) =>
    work.catch((error) => {
      // These would be the same for all the rest.
      if (!hasCode(error) || ["interrupted", "rate-limited", "bad-token"].includes(error.code)) throw error;
      project.note(`${what}: ${error.message}`);
    });

  const cards: string[] = [];
  for (const one of scanned) {
    project.signal.throwIfAborted();
    await apart(
      `#${one.pull.number}`,
      keepCard(project, host, one).then((card) => card && cards.push(card)),
    );
  }
  rememberScan(project, scanned);

  const open = new Set(scanned.map(({ pull }) => pull.number));
  for (const card of (await project.store.openCards()).filter(isPullCard)) {
    const { number } = card.question.subject;
    if (open.has(number)) continue;
    // A list that shifts between two pages can leave an open one out.
    const close = async () => {
      const { state } = await host.forge
        .pull(number)
        .catch((error) => (hasCode(error, "not-on-forge") ? { state: "deleted" } : Promise.reject(error)));
      if (state !== "open") await closePullCard(project, card, closedBecause(`#${number} was ${state}`));
    };
    await apart(`#${number}`, close());
  }
  for (const pull of isFirst ? await host.forge.endedPulls() : [])
    if (pull.labels.some(isOwnLabel)) await apart(`#${pull.number}`, closeForgotten(project, host, pull));
  await apart("Tasks in review", followReviews(project, await project.store.openTasks(), { open }));
  return {
    outcome: "ok",
    cards,
    message: `${count(scanned.length, "open pull request")}, ${cards.length} with a conflict's card.`,
  };
}

/** Files a pull request's card, or finds the open one. With no `card` in the answer, it has no conflict. */
export async function filePull(project: Project, request: { number: number; repo?: string }): Promise<Answer<unknown>> {
  requirePerson(project, "file a conflict's card");
  const { number } = request;
  const host = await hostFor(project, request.repo);
  const pull = await host.forge.pull(number).catch((error) => {
    if (!hasCode(error, "not-on-forge")) throw error;
    throw new UserError(
      "no-such-pull",
      `${repoOf(host)} has no pull request #${number}, or the token may not see it.`,
      [`See which there are at ${host.site.url}/${repoOf(host)}/pulls`],
    );
  });
  if (pull.state !== "open") {
    const open = await openCardOf(project.store, number);
    if (open) await closePullCard(project, open, closedBecause(`#${number} was ${pull.state}`));
    return { outcome: "ok", message: `#${number} is ${pull.state}, so there is nothing to resolve.` };
  }
  const [scanned = { pull }] = await scanPulls(project, host, [pull]);
  const id = await keepCard(project, host, scanned, true);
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

/** Lets the code of one commit from a fork be run: the one that the card names, which `commit` says the person has read. */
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
        `${id} is about commit ${shortId(block.head ?? "")} by now, not ${request.commit}.`,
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
