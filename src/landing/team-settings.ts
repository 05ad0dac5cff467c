import { hasCode } from "../base/errors.js";
import { configFile } from "../config/config.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Settings } from "../context/settings.js";
import { readConfigFile, settingsFrom } from "../context/settings.js";
import { readBlob } from "../git/objects.js";
import { lastFetched, RemoteTarget } from "./remote-target.js";

// In a team, one machine runs everyone's checks, so they must not depend on an outdated or edited checkout.

async function configAt({ git }: Repo, commit: string): Promise<string | undefined> {
  const found = await git.line(["cat-file", "--batch-check", "--follow-symlinks"], {
    input: `${commit}:${configFile}\n`,
  });
  const id = /^(\w+) blob \d+$/.exec(found)?.[1];
  return id && new TextDecoder().decode(await readBlob(git, id));
}

/** The settings of the target's own `ambit.toml`, if this clone is in a team and the target has that file. */
export async function teamSettings(repo: Repo, tip: string): Promise<Settings | undefined> {
  const source = repo.team?.remote === undefined ? undefined : await configAt(repo, tip);
  return source === undefined ? undefined : settingsFrom(repo, source, tip);
}

/** Warns the user if their `ambit.toml` differs from the one that the queue used. */
export async function noteOwnConfig(ctx: Context<"repo" | "settings" | "output">, branch: string): Promise<void> {
  const remote = ctx.repo.team?.remote;
  const own = remote && readConfigFile(ctx.repo.checkout);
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
