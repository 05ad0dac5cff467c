import type { Context } from "../../context/context.js";
import { remoteOf } from "../../context/settings.js";
import { branchTip, type Commit } from "../../git/objects.js";
import { LocalTarget } from "./local-target.js";
import { lastFetched, RemoteTarget } from "./remote-target.js";
import type { Target } from "./target.js";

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
