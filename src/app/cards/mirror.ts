import { hasCode } from "../../base/errors.js";
import { shortHash } from "../../base/ids.js";
import { pause, withHeartbeat } from "../../base/timing.js";
import type { Project } from "../../context/project.js";
import type { Comment } from "../../forge/forge.js";
import { type Host, openHost } from "../../forge/open.js";
import type { PullCard } from "../../model/card.js";
import type { AttemptStart } from "../../model/resolution.js";
import { labelsOf, type Posted, postedOf, readComment, writeComment } from "./pull-comment.js";

const leaseMs = 10_000;

/** Oldest first. Anybody can write a comment that looks like one of Ambit's. */
export async function ownComments({ forge, self }: Host, number: number): Promise<(Comment & { posted: Posted })[]> {
  const comments = (await forge.comments(number)).flatMap((comment) => {
    const posted = readComment(comment.body);
    return posted ? { ...comment, posted } : [];
  });
  const login = comments.length > 0 ? (await self()).toLowerCase() : "";
  return comments.filter(({ author }) => author.toLowerCase() === login);
}

/** Two processes that both found no comment would both post one. */
async function alone(project: Project, id: string, work: () => Promise<void>): Promise<void> {
  const subject = `mirror:${id}`;
  const take = () =>
    project.transact(async (tx) => {
      if (((await tx.leaseEnd(subject)) ?? 0) > tx.now) return false;
      await tx.extendLease(subject, leaseMs);
      return true;
    });
  while (!(await take())) await pause(100);
  const beat = () => project.transact((tx) => tx.extendLease(subject, leaseMs));
  await withHeartbeat(leaseMs / 4, beat, work).finally(() => project.transact((tx) => tx.dropLease(subject)));
}

export function isOwnLabel(label: string): boolean {
  return label === "merge-conflict" || label.startsWith("checkpoint:");
}

/** Makes a pull request's labels and comment say what its card does. With `again`, also if they are thought to already. */
export async function mirrorCard(
  project: Project,
  id: string,
  { starting, again }: { starting?: AttemptStart; again?: boolean } = {},
): Promise<void> {
  const host = await openHost(project);
  const { forge } = host;
  const due = async () => {
    const card = (await project.store.get("cards", id)) as PullCard;
    const { running } = card.resolution;
    const begun = starting ?? (running && { number: running.number, head: running.head, incoming: running.incoming });
    const body = writeComment(host.site, card, begun);
    return again || card.resolution.mirrored?.digest !== shortHash(body) ? { card, body } : undefined;
  };
  if (!(await due())) return;

  await alone(project, id, async () => {
    const { card, body } = (await due()) ?? {};
    if (!card || !body) return;
    const { number } = card.question.subject;
    const state = postedOf(card);
    const wanted = labelsOf(state);
    const [{ labels }, comments] = [await forge.pull(number), await ownComments(host, number)];

    // Labels go first. A label that is missing beside a comment that names a block then means that somebody took it off.
    for (const label of wanted) if (!labels.includes(label)) await forge.addLabel(number, label);
    const own = comments.find(({ posted }) => posted.card === id);
    if (!own) await forge.addComment(number, body);
    else if (own.body !== body) await forge.editComment(own.id, body);

    // A later card of the same pull request owns the labels from then on.
    const isLatest = !state.closed || (await project.store.openCards(card.task)).length === 0;
    const had = own ? labelsOf(own.posted) : [];
    for (const label of isLatest ? labels.filter((label) => had.includes(label) && !wanted.includes(label)) : [])
      await forge.removeLabel(number, label).catch((error) => hasCode(error, "not-on-forge") || Promise.reject(error));
    await project.transact((tx) => tx.append(id, "card.mirrored", { digest: shortHash(body), block: state.block }));
  });
}

/** For a change that stands whether or not the forge hears of it now. */
export async function tryToMirror(project: Project, id: string): Promise<void> {
  await mirrorCard(project, id).catch((error) =>
    hasCode(error) ? project.note(`The pull request does not show this yet. ${error.message}`) : Promise.reject(error),
  );
}
