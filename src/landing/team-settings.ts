import { hasCode } from "../base/errors.js";
import { configFile } from "../config/config.js";
import { type Project, readConfigFile, type Settings, settingsFrom } from "../context/project.js";
import { readBlob } from "../git/objects.js";
import { lastFetched, RemoteTarget } from "./remote-target.js";

// In a team, one machine runs everyone's checks, so they must not depend on an outdated or edited checkout.

async function configAt({ git }: Project, commit: string): Promise<string | undefined> {
  const found = await git.line(["cat-file", "--batch-check", "--follow-symlinks"], {
    input: `${commit}:${configFile}\n`,
  });
  const id = /^(\w+) blob \d+$/.exec(found)?.[1];
  return id && new TextDecoder().decode(await readBlob(git, id));
}

/** The settings of the target's own `ambit.toml`, if this clone is in a team and the target has that file. */
export async function teamSettings(project: Project, tip: string): Promise<Settings | undefined> {
  const source = project.team?.remote === undefined ? undefined : await configAt(project, tip);
  return source === undefined ? undefined : settingsFrom(project, source, tip);
}

/** Warns the user if their `ambit.toml` differs from the one that the queue used. */
export async function noteOwnConfig(project: Project, branch: string): Promise<void> {
  const remote = project.team?.remote;
  const own = remote && readConfigFile(project.checkout);
  if (!remote || own === undefined) return;
  const isSame = (text?: string) => own.replaceAll("\r\n", "\n") === text?.replaceAll("\r\n", "\n");
  const known = lastFetched(remote, branch);
  if (isSame(await configAt(project, known))) return;
  // Another machine may have drained the queue at a tip that this clone has not fetched.
  await new RemoteTarget(project, branch, remote).tip().catch((error) => hasCode(error) || Promise.reject(error));
  const shared = await configAt(project, known);
  if (isSame(shared)) return;
  project.note(
    shared === undefined
      ? `${remote}/${branch} has no ${configFile}, so the machine that drains the queue uses its own. Commit and push yours.`
      : `The queue uses the ${configFile} on ${remote}/${branch}, and yours differs. Pull, or push your change.`,
  );
}
