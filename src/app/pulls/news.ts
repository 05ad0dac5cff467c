// Reads what a task's pull request has for its agent: comments, and a failure in CI.

import { explainFailure, newestOf } from "../../checks/forge/verdict.js";
import type { Status } from "../../forge/ci.js";
import type { Pull } from "../../forge/forge.js";
import type { Host } from "../../forge/open.js";
import { oneLine, quoted } from "../../forge/quote.js";
import { branchRef } from "../../forge/remote.js";
import type { Remark } from "../../forge/reviews.js";
import type { Task } from "../../model/task.js";

/** The rest wait for the next turn. */
const maxRemarksInTurn = 50;

/** Ambit may write under a person's login, so its own comments are known by how they begin. */
function isAmbits({ body }: Remark): boolean {
  return body.startsWith("<!-- ambit-") || body.startsWith("Ambit closed this, ");
}

/** The comments of people with write access that the agent has not had. */
export async function newRemarks({ forge }: Host, { pullNews }: Task, { number }: Pull): Promise<Remark[]> {
  const comments = (await forge.comments(number)).map((comment) => ({ ...comment, id: `comment ${comment.id}` }));
  const unheard = [...(await forge.reviewRemarks(number)), ...comments].filter(
    (remark) => remark.body.trim() && !isAmbits(remark) && !pullNews?.remarks.includes(remark.id),
  );
  const writers = new Set<string>();
  // A deleted account has no login, and that of a GitHub App ends in "[bot]".
  for (const author of new Set(unheard.map((remark) => remark.author)))
    if (author && !author.endsWith("[bot]") && (await forge.canWrite(author))) writers.add(author);
  return unheard.filter(({ author }) => writers.has(author)).slice(0, maxRemarksInTurn);
}

export function describeRemarks({ number }: Pull, remarks: Remark[]): string {
  return [
    `Your pull request #${number} has new comments from people with write access. Make the changes that they ask for. If they ask for none, change nothing.`,
    ...remarks.map(
      ({ author, place, body }) => `${oneLine(author)} wrote${place ? `, on ${oneLine(place)}` : ""}:\n${quoted(body)}`,
    ),
  ].join("\n");
}

export interface Failure {
  head: string;
  statuses: Status[];
}

/** A job has one name for a push, and another for a pull request. */
function jobOf({ name, aliases }: Status): string {
  return aliases?.[0] ?? name;
}

/** A failure on the branch's newest commit that is new to the task. A job that fails on the base too does not count. */
export async function newFailure({ forge, remote }: Host, task: Task, pull: Pull): Promise<Failure | undefined> {
  const refs = [pull.branch, pull.base].map(branchRef);
  const tips = await remote.fetch(refs);
  const [head, base] = refs.map((ref) => tips.get(ref));
  if (!head || !base || head === task.pullNews?.failedHead) return undefined;
  const failed = (await forge.statuses(head)).filter(({ state }) => state === "failed");
  if (failed.length === 0) return undefined;
  const excused = newestOf(await forge.statuses(base)).filter(({ state }) => state === "failed");
  const statuses = failed.filter((status) => !excused.some((other) => jobOf(other) === jobOf(status)));
  return statuses.length > 0 ? { head, statuses } : undefined;
}

export async function describeFailure(task: Task, pull: Pull, { head, statuses }: Failure): Promise<string> {
  return [
    `Your pull request #${pull.number} fails in CI. Fix that, without weakening the checks. If your work is not the cause, change nothing.`,
    ...(head === task.review?.head ? [] : ["Others have added commits to its branch, which your files do not have."]),
    (await explainFailure(statuses)).text,
  ].join("\n");
}
