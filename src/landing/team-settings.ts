import { hasCode } from "../base/errors.js";
import { configFile } from "../config/config.js";
import { configAt, findConfig, inCommit } from "../context/config-source.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Settings } from "../context/settings.js";
import { settingsFrom } from "../context/settings.js";
import { isAncestor, lookUp } from "../git/objects.js";
import { lastFetched, RemoteTarget } from "./targets/remote-target.js";

// In a team, one machine runs everyone's checks, so they must not depend on an outdated or edited checkout.

/** The settings of the target's own `ambit.toml`, if this clone is in a team and the target has that file. */
export async function teamSettings(repo: Repo, branch: string, tip: string): Promise<Settings | undefined> {
  const remote = repo.team?.remote;
  const source = remote === undefined ? undefined : await inCommit(repo, tip, `${remote}/${branch}`);
  return source && { ...(await settingsFrom(repo, source)), target: branch };
}

/** The newest tip that this clone knows of, from Ambit's fetches or from the user's own pulls and pushes. */
async function newestKnownTip({ git, team }: Repo, branch: string): Promise<string | undefined> {
  const remote = team?.remote as string;
  const [fetched, tracked] = await lookUp(git, [lastFetched(remote, branch), `refs/remotes/${remote}/${branch}`]);
  return fetched && tracked && (await isAncestor(git, fetched.id, tracked.id)) ? tracked.id : (fetched ?? tracked)?.id;
}

/** Replaces the gate in a clone's settings with the team's. Its agents and other preferences stay its own. */
export async function withTeamGate(repo: Repo, own: Settings, branch: string, tip?: string): Promise<Settings> {
  const known = tip ?? (await newestKnownTip(repo, branch));
  // The queue reports a broken file at the true tip. One at an older tip must not stop the task that mends it.
  const ignoreIfOld = (error: unknown) => (!tip && hasCode(error, "bad-config") ? undefined : Promise.reject(error));
  const shared = known && (await teamSettings(repo, branch, known).catch(ignoreIfOld));
  if (!shared) return own;
  const { checks, setup, copy, openPaths, protectedPaths, deny, format, commit } = shared.config;
  return {
    ...own,
    own,
    rules: shared.rules,
    config: { ...own.config, checks, setup, copy, openPaths, protectedPaths, deny, format, commit },
  };
}

/** Warns the user if their `ambit.toml` differs from the one that the queue used. */
export async function noteOwnConfig(ctx: Context<"repo" | "settings" | "output">, branch: string): Promise<void> {
  const remote = ctx.repo.team?.remote;
  const own = remote && (await findConfig(ctx.repo, branch))?.text;
  if (!remote || own === undefined) return;
  const isSame = (text?: string) => own.replaceAll("\r\n", "\n") === text?.replaceAll("\r\n", "\n");
  const known = lastFetched(remote, branch);
  if (isSame(await configAt(ctx.repo, known))) return;
  // Another machine may have drained the queue at a tip that this clone has not fetched.
  await new RemoteTarget(ctx, branch, remote).tip().catch((error) => hasCode(error) || Promise.reject(error));
  const shared = await configAt(ctx.repo, known);
  if (isSame(shared)) return;
  ctx.output.note(
    shared === undefined
      ? `${remote}/${branch} has no ${configFile}, so the machine that drains the queue uses its own. Commit and push yours.`
      : `The queue uses the ${configFile} on ${remote}/${branch}, and yours differs. Pull, or push your change.`,
  );
}
