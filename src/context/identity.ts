import { UserError } from "../base/errors.js";
import { defaultConfig } from "../config/config.js";
import type { Git } from "../git/git.js";
import { lookUp, privateCommit, setRefs } from "../git/objects.js";
import { Remote } from "../git/remote.js";

/** Identifies a repository. URLs cannot show whether two clones have the same remote, so the remote stores this ref. */
export const identityRef = "refs/ambit/repository";

/** The identity that a clone has recorded for its repository. `wasShared` means that a remote had it too. */
interface KnownIdentity {
  repo: string;
  wasShared: boolean;
  /** Deleting this file makes the clone forget the identity. */
  file: string;
}

async function newIdentity(git: Git): Promise<string> {
  const message = `Names this repository in Ambit's store.\n\n${globalThis.crypto.randomUUID()}`;
  return privateCommit(git, await git.line(["mktree"], { input: "" }), [], message);
}

/** Continuing with another identity would hide this clone's tasks from it, and its claims from the other clones. */
export function otherRepository(remote: string, repo: string, file: string): UserError {
  return new UserError(
    "other-repository",
    `${remote} is not the repository whose claims this clone shares: its ${identityRef} is missing or different.`,
    [
      `If it is the same project, as after a move, give it that name: git push --force ${remote} ${repo}:${identityRef}`,
      `To leave the old tasks and claims behind, delete ${file}`,
    ],
  );
}

/** Reads or creates the identity. If several clones try at once, one creates it and the others read it. */
export async function identityOf(
  git: Git,
  name: string | undefined,
  known: KnownIdentity | undefined,
): Promise<string> {
  if (name === undefined) {
    await git.run(["update-ref", identityRef, await newIdentity(git), ""], { exits: [0, 128] });
    return (await lookUp(git, [identityRef]))[0]?.id as string;
  }
  const remote = new Remote(git, name, defaultConfig.gitTimeoutMs);
  const read = async () => (await remote.refs(identityRef)).get(identityRef);
  return remote.withErrorContext(`read or make ${identityRef}`, async () => {
    const offer = async (commit: string) =>
      remote.push([], [`${commit}:${identityRef}`]).then(
        () => commit,
        async (error) => (await read()) ?? Promise.reject(error),
      );
    // A remote without the identity ref may be a fork, which must not join the team by accident.
    const identity = (await read()) ?? (known?.wasShared ? "" : await offer(known?.repo ?? (await newIdentity(git))));
    if (known && identity !== known.repo) throw otherRepository(name, known.repo, known.file);
    await remote.fetch([identityRef]);
    await setRefs(git, { [identityRef]: identity });
    return identity;
  });
}
