import { UserError } from "../base/errors.js";
import { configFile } from "../config/config.js";
import { checkedOutBranch, findConfig } from "../context/config-source.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { defaultSettings, type Settings, settingsFrom } from "../context/settings.js";

/**
 * The settings that gate work on a target, as they are now. `earlier` are those that the caller has had so far. They
 * stay if the file has gone meanwhile, as it does when the user leaves the only branch that has it.
 */
export async function settingsOf(repo: Repo, target: string, tip?: string, earlier?: Settings): Promise<Settings> {
  const source = await findConfig(repo, target, tip);
  const known = earlier?.target === target ? (earlier.own ?? earlier) : undefined;
  const isKept = known && (!source || (source.text === known.source?.text && source.name === known.source.name));
  const own = isKept ? known : { ...(source ? await settingsFrom(repo, source) : defaultSettings(repo)), target };
  if (repo.team?.remote === undefined) return own;
  return (await import("./team-settings.js")).withTeamGate(repo, own, target, tip);
}

/** The context for work on a target. Call it when the gate is about to be used, because the file may have changed. */
export async function onTarget<Given extends Context<"repo" | "settings">>(
  ctx: Given,
  target: string,
  tip?: string,
): Promise<Given> {
  return { ...ctx, settings: await settingsOf(ctx.repo, target, tip, ctx.settings) };
}

/** Like `onTarget`, for a step that gives no verdict, and must go on while the user is editing the file. */
export function onTargetIfValid<Given extends Context<"repo" | "settings">>(
  ctx: Given,
  target: string,
): Promise<Given> {
  return onTarget(ctx, target).catch((error) => (error instanceof UserError ? ctx : Promise.reject(error)));
}

/** The settings for a call that names no target: those of the branch that `target` names, or else of the caller's. */
export async function usualSettings(repo: Repo): Promise<Settings> {
  const branch = await checkedOutBranch(repo);
  const source = branch === undefined ? await findConfig(repo) : undefined;
  const first =
    branch !== undefined ? await settingsOf(repo, branch) : source ? await settingsFrom(repo, source) : undefined;
  const target = first?.config.target;
  if (target === undefined || target === branch) return first ?? defaultSettings(repo);
  const found = await settingsOf(repo, target);
  // A file that names its target is meant for it, wherever that file was found.
  const settings = found.source || !first ? found : first;
  return { ...settings, target, config: { ...settings.config, target } };
}

export function describeStashed({ source, target }: Settings): string | undefined {
  return source?.stashed
    ? `${configFile} is stashed, and still gates ${target}. See it with: git show '${source.name}'`
    : undefined;
}
