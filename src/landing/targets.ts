import type { Project } from "../context/project.js";
import { branchTip, type Commit } from "../git/objects.js";
import { LocalTarget } from "./local-target.js";
import { lastFetched, RemoteTarget } from "./remote-target.js";
import type { Target } from "./target.js";

function remoteOf({ config, location, team }: Project, branch: string): string | undefined {
  if (team?.remote) return team.remote;
  if (!config.push) return undefined;
  const upstream = location.settings.get(`branch.${branch}.remote`);
  return upstream && upstream !== "." ? upstream : "origin";
}

export function openTarget(project: Project, branch: string, remote = remoteOf(project, branch)): Target {
  return remote ? new RemoteTarget(project, branch, remote) : new LocalTarget(project, branch);
}

/** The last known tip of the target. Does not use the network. */
export async function knownTip(project: Project, branch: string, remote = remoteOf(project, branch)): Promise<Commit> {
  return (
    (remote && (await branchTip(project.git, lastFetched(remote, branch)))) || new LocalTarget(project, branch).tip()
  );
}
