import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { remoteOf } from "../../context/settings.js";
import { branchTip, type Commit, isAncestor, resolveCommit } from "../../git/objects.js";
import { knownTip, openTarget } from "../../landing/targets/open.js";
import type { Task } from "../../model/task.js";

/**
 * Returns the commit that a task's work goes on top of: the tip of its pull request, or else of its target. With
 * `--land pr`, the target's tip is read from the forge.
 */
export async function tipFor(
  ctx: Context<"repo" | "settings" | "caller">,
  { land, target, review }: Pick<Task, "land" | "target" | "review">,
): Promise<Commit> {
  if (land !== "pr") return openTarget(ctx, target).tip();
  const branch = review?.branch ?? target;
  // Ambit's own agents have no forge token, so they use what their supervisor has fetched.
  const known = ctx.caller.actor.task && (await fetchedTip(ctx.repo, branch));
  if (known) return known;
  const { remote, site } = await (await import("../../forge/open.js")).openHost(ctx);
  const tip = await remote.tip(branch);
  if (!tip)
    throw new UserError("no-target", `${site.remote} no longer has the branch ${branch}.`, [
      "Restore it there, or release the task.",
    ]);
  return (await resolveCommit(ctx.repo.git, tip)) as Commit;
}

async function fetchedTip({ git }: Repo, branch: string): Promise<Commit | undefined> {
  const { branchRef, keptRef } = await import("../../forge/remote.js");
  return branchTip(git, keptRef(branchRef(branch)));
}

/** Returns the last known tip of a task's target, without using the network. */
export async function knownTipFor(
  ctx: Context<"repo" | "settings">,
  { land, target }: Pick<Task, "land" | "target">,
): Promise<Commit> {
  const remote = land === "pr" ? ctx.settings.config.forge.remote : remoteOf(ctx, target);
  if (!remote) return knownTip(ctx, target);
  const [tracked, fetched] = await Promise.all([
    branchTip(ctx.repo.git, `refs/remotes/${remote}/${target}`),
    land === "pr" ? fetchedTip(ctx.repo, target) : knownTip(ctx, target),
  ]);
  // An agent that fetches and merges by itself moves the remote-tracking branch.
  const newest =
    tracked && fetched && (await isAncestor(ctx.repo.git, fetched.commit, tracked.commit)) ? tracked : fetched;
  return newest ?? tracked ?? knownTip(ctx, target);
}

/** Returns where a scope's paths and symbols are looked up. With pull requests, the local branch may be outdated. */
export async function scopeRoot(
  ctx: Context<"repo" | "settings">,
  { land, target }: Pick<Task, "land" | "target">,
): Promise<string> {
  return land === "pr" ? (await knownTipFor(ctx, { land, target })).commit : `refs/heads/${target}`;
}

/** For pull requests: detects a missing forge, a bad token or an unknown target before paying for an agent. */
export async function requireForge(
  ctx: Context<"repo" | "settings" | "caller">,
  { land, target }: Pick<Task, "land" | "target">,
): Promise<void> {
  if (land !== "pr" || ctx.caller.actor.task) return;
  const { forge, remote, site } = await (await import("../../forge/open.js")).openHost(ctx);
  await forge.verify();
  if (await remote.tip(target)) return;
  throw new UserError("no-target", `${site.remote} has no branch "${target}" for a pull request to go into.`, [
    `Push it (git push ${site.remote} ${target}), or name another with --target.`,
  ]);
}
