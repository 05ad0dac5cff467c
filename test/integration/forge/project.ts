import { rmSync } from "node:fs";
import { join } from "node:path";
import { conflictRepo } from "../../support/conflict.js";

/**
 * `conflictRepo` with its `main` and `feature` on a forge. Ambit's clone has only the token to get there, and `hosted` is
 * what people do on the forge. With `fork`, `feature` is on a stranger's fork instead.
 */
export async function forgeProject(forge, turns = ["true"], { fork = false, config = "", ...options } = {}) {
  const hosted = await forge.createRepo();
  const made = conflictRepo(turns, { ...options, config: `${config}\n${hosted.config}` });
  const { repo } = made;
  Object.assign(repo.env, hosted.env);
  repo.git("remote", "add", "origin", hosted.origin);
  repo.git("push", "-q", hosted.pushUrl, "main");
  await hosted.untilFilled?.();
  const headUrl = fork ? await hosted.fork() : hosted.pushUrl;
  repo.git("push", "-q", headUrl, "feature");
  repo.git("branch", "-q", "-D", "feature");

  const other = join(repo.sandbox, "elsewhere", "clone");
  repo.sh(`git init -q '${other}'`);
  const tipAt = (branch, url = hosted.pushUrl) => repo.git("ls-remote", url, `refs/heads/${branch}`).split("\t")[0];
  return {
    ...made,
    hosted,
    headUrl,
    tipAt,
    /** Git in another person's clone, standing on that branch as the forge has it. */
    at(branch, script, url = hosted.pushUrl) {
      return repo.sh(`git fetch -q '${url}' '${branch}'; git checkout -qf --detach FETCH_HEAD; ${script}`, other);
    },
    /** Another person commits these files to a branch. */
    push(branch, files, { url = hosted.pushUrl, from = branch } = {}) {
      repo.sh(`git fetch -q '${url}' '${from}'; git checkout -qf --detach FETCH_HEAD`, other);
      repo.write(files, other);
      repo.sh(
        `git add -A; git commit -qm 'A commit of a colleague'; git push -q '${url}' 'HEAD:refs/heads/${branch}'`,
        other,
      );
      return tipAt(branch, url);
    },
    poll: (...flags) => repo.ambit("worker", "--poll", "--once", ...flags),
    cards: async () => (await repo.ambit("cards")).cards,
    /** As on a runner, which starts with nothing. */
    forget: () => rmSync(join(repo.root, ".git", "ambit"), { recursive: true }),
  };
}
