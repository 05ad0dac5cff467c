import type { Context } from "../../context/context.js";
import { branchTip, type Commit } from "../../git/objects.js";
import { LocalTarget } from "./local-target.js";
import { lastFetched, RemoteTarget } from "./remote-target.js";
import type { Target } from "./target.js";

/** The remote whose branch is the target, if that is not the local one. */
export function remoteOf({ repo, settings }: Context<"repo" | "settings">, branch: string): string | undefined {
  const { location, team } = repo;
  const { config } = settings;
  if (team?.remote) return team.remote;
  if (!config.push) return undefined;
  const upstream = location.settings.get(`branch.${branch}.remote`);
  return upstream && upstream !== "." ? upstream : "origin";
}

export function openTarget(ctx: Context<"repo" | "settings">, branch: string, remote = remoteOf(ctx, branch)): Target {
  return remote ? new RemoteTarget(ctx, branch, remote) : new LocalTarget(ctx, branch);
}

/** The last known tip of the target. Does not use the network. */
export async function knownTip(
  ctx: Context<"repo" | "settings">,
  branch: string,
  remote = remoteOf(ctx, branch),
): Promise<Commit> {
  return (remote && (await branchTip(ctx.repo.git, lastFetched(remote, branch)))) || new LocalTarget(ctx, branch).tip();
}
