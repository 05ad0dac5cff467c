import { UserError } from "../../base/errors.js";
import type { Project } from "../../context/project.js";
import { branchTip, type Commit, isAncestor, resolveCommit } from "../../git/objects.js";
import { knownTip, openTarget } from "../../landing/targets.js";
import type { Task } from "../../model/task.js";

/**
 * Returns the commit that a task's work goes on top of: the tip of its pull request, or else of its target. With
 * `--land pr`, the target's tip is read from the forge.
 */
export async function tipFor(
  project: Project,
  { land, target, review }: Pick<Task, "land" | "target" | "review">,
): Promise<Commit> {
  if (land !== "pr") return openTarget(project, target).tip();
  const branch = review?.branch ?? target;
  // Ambit's own agents have no forge token, so they use what their supervisor has fetched.
  const known = project.actor.task && (await fetchedTip(project, branch));
  if (known) return known;
  const { remote, site } = await (await import("../../forge/open.js")).openHost(project);
  const tip = await remote.tip(branch);
  if (!tip)
    throw new UserError("no-target", `${site.remote} no longer has the branch ${branch}.`, [
      "Restore it there, or release the task.",
    ]);
  return (await resolveCommit(project.git, tip)) as Commit;
}

async function fetchedTip({ git }: Project, branch: string): Promise<Commit | undefined> {
  const { branchRef, keptRef } = await import("../../forge/remote.js");
  return branchTip(git, keptRef(branchRef(branch)));
}

/** Returns the last known tip of a task's target, without using the network. */
export async function knownTipFor(project: Project, { land, target }: Pick<Task, "land" | "target">): Promise<Commit> {
  if (land !== "pr") return knownTip(project, target);
  const tracked = await branchTip(project.git, `refs/remotes/${project.config.forge.remote}/${target}`);
  const fetched = await fetchedTip(project, target);
  // An agent that fetches and merges by itself moves the remote-tracking branch.
  const newest =
    tracked && fetched && (await isAncestor(project.git, fetched.commit, tracked.commit)) ? tracked : fetched;
  return newest ?? tracked ?? knownTip(project, target);
}

/** Returns where a scope's paths and symbols are looked up. With pull requests, the local branch may be outdated. */
export async function scopeRoot(project: Project, { land, target }: Pick<Task, "land" | "target">): Promise<string> {
  return land === "pr" ? (await knownTipFor(project, { land, target })).commit : `refs/heads/${target}`;
}

/** For pull requests: detects a missing forge, a bad token or an unknown target before paying for an agent. */
export async function requireForge(project: Project, { land, target }: Pick<Task, "land" | "target">): Promise<void> {
  if (land !== "pr" || project.actor.task) return;
  const { forge, remote, site } = await (await import("../../forge/open.js")).openHost(project);
  await forge.verify();
  if (await remote.tip(target)) return;
  throw new UserError("no-target", `${site.remote} has no branch "${target}" for a pull request to go into.`, [
    `Push it (git push ${site.remote} ${target}), or name another with --target.`,
  ]);
}
