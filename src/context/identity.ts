import { UserError } from "../base/errors.js";
import { defaultConfig } from "../config/config.js";
import type { Git } from "../git/git.js";
import { lookUp, privateCommit, setRefs } from "../git/objects.js";
import { Remote } from "../git/remote.js";

/** No spelling of a URL tells that two clones have one remote, so the remote carries a name for itself. */
export const identityRef = "refs/ambit/repository";

/** The name that a clone has known its repository by. `wasShared` says that a remote had it. */
interface Known {
  repo: string;
  wasShared: boolean;
  /** The file whose deletion makes the clone forget it. */
  file: string;
}

async function newIdentity(git: Git): Promise<string> {
  const message = `Names this repository in Ambit's store.\n\n${globalThis.crypto.randomUUID()}`;
  return privateCommit(git, await git.line(["mktree"], { input: "" }), [], message);
}

/** To go on under another name would hide this clone's tasks from it, and its claims from the others. */
export function otherRepository(remote: string, repo: string, file: string): UserError {
  return new UserError(
    "other-repository",
    `${remote} is not the repository whose claims this clone shares: its ${identityRef} is missing, or is another.`,
    [
      `If it is the same project, as after a move, give it that name: git push --force ${remote} ${repo}:${identityRef}`,
      `To leave the old tasks and claims behind, delete ${file}`,
    ],
  );
}

/** Of all who try at once, one names the repository, and the others read that. */
export async function identityOf(git: Git, name: string | undefined, known: Known | undefined): Promise<string> {
  if (name === undefined) {
    await git.run(["update-ref", identityRef, await newIdentity(git), ""], { exits: [0, 128] });
    return (await lookUp(git, [identityRef]))[0]?.id as string;
  }
  const remote = new Remote(git, name, defaultConfig.gitTimeoutMs);
  const read = async () => (await remote.refs(identityRef)).get(identityRef);
  return remote.asking(`read or make ${identityRef}`, async () => {
    const offer = async (commit: string) =>
      remote.push([], [`${commit}:${identityRef}`]).then(
        () => commit,
        async (error) => (await read()) ?? Promise.reject(error),
      );
    // A remote that lacks the name may as well be a fork, which must not be drawn into the team.
    const identity = (await read()) ?? (known?.wasShared ? "" : await offer(known?.repo ?? (await newIdentity(git))));
    if (known && identity !== known.repo) throw otherRepository(name, known.repo, known.file);
    await remote.fetch([identityRef]);
    await setRefs(git, { [identityRef]: identity });
    return identity;
  });
}
