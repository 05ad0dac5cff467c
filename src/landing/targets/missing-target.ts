import { join } from "shlex";
import { UserError } from "../../base/errors.js";
import type { Git } from "../../git/git.js";

/** The branch that this one was renamed to, if git's reflog says so. */
async function newNameOf(git: Git, branch: string): Promise<string | undefined> {
  const search = ["-F", `--grep-reflog=renamed refs/heads/${branch} to `];
  const entry = await git.line(["log", "-g", "--branches", "-1", ...search, "--format=%gD"], { exits: [0, 128] });
  return /^(?:refs\/heads\/)?(.+)@\{.*\}$/.exec(entry)?.[1];
}

export async function missingTarget(git: Git, branch: string): Promise<UserError> {
  const renamed = await newNameOf(git, branch);
  return new UserError("no-target", `There is no branch ${branch} to land on.`, [
    renamed
      ? `It is now ${renamed}. Move each task there with \`ambit retarget\`, or name it back until its tasks have landed: ${join(["git", "branch", "-m", renamed, branch])}`
      : `Move each task to another branch with \`ambit retarget\`, or make it again: ${join(["git", "branch", branch, "COMMIT"])}`,
  ]);
}
