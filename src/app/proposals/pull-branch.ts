// What pushing a proposal and following a parent both do to a task's branch and its pull request.

import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Pull } from "../../forge/forge.js";
import type { Host } from "../../forge/open.js";
import type { Git } from "../../git/git.js";
import type { Commit } from "../../git/objects.js";
import { mergedWithTarget } from "../tasks/stack/base.js";

export function missingBranch({ site }: Host, id: string, branch: string): UserError {
  return new UserError(
    "no-target",
    `${site.remote} no longer has the branch ${branch}, and Ambit does not recreate it.`,
    [`Restore it there, or release the task: ambit release ${id}`],
  );
}

/** A branch as it would reach the target. A branch that conflicts with the target is taken as it is. */
export async function withTarget(git: Git, head: Commit, tip: Commit): Promise<Commit> {
  return (await mergedWithTarget(git, head, tip)) ?? head;
}

/** Returns false if somebody else has pushed to the branch since it was at `from`. */
export async function pushBranch(
  { output }: Context<"output">,
  { remote, site }: Host,
  task: string,
  branch: string,
  from: string | undefined,
  to: string,
): Promise<boolean> {
  output.progress({ kind: "step", task, text: `Pushing ${branch}` });
  const push = await remote.push(branch, from, to);
  if (push.kind !== "refused") return push.kind === "pushed";
  throw new UserError("push-refused", `The push of ${branch} to ${site.remote} was refused: ${push.reason}`, [
    "Fix that, or ask for permission to push the branch.",
  ]);
}

/** Finds the branch's pull request, so that a retry does not open a second one. */
export async function findPull({ forge }: Host, branch: string, includeEnded = false): Promise<Pull | undefined> {
  const isOwn = (pull: Pull) => pull.from === "here" && pull.branch === branch;
  return (await forge.openPulls()).find(isOwn) ?? (includeEnded ? (await forge.endedPulls()).find(isOwn) : undefined);
}

/**
 * Gives a pull request this base and description. One that was closed with its base branch cannot be opened again
 * without that branch, so a new one continues it.
 */
export async function putOnBase(host: Host, pull: Pull, base: string, body: string): Promise<Pull> {
  const { forge } = host;
  const { number, branch, title } = pull;
  if (pull.state !== "open") {
    const continued = `Continues #${number}, which was closed when its base branch was deleted.\n\n${body}`;
    return (await findPull(host, branch)) ?? forge.createPull({ branch, base, title, body: continued });
  }
  if (body !== pull.body) await forge.describePull(number, body);
  if (pull.base !== base) await forge.changeBase(number, base);
  return pull;
}
