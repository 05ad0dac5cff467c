import { pause } from "../../base/timing.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { Git } from "../../git/git.js";
import { changesBetween } from "../../git/objects.js";
import { checkoutOf, obstacles, switchingWorktree } from "./checkout.js";

const maxWaitMs = 5000;

/**
 * Git has no lock that keeps a user from switching to a branch while it moves. Such a checkout gets the old tip's files
 * under the new tip, and its next commit would revert the landing. This brings those files up to date, and changes
 * nothing if the switch came after the move. Returns a note if it could not.
 */
export async function followLateSwitch(
  { repo, settings }: Context<"repo" | "settings">,
  branch: string,
  from: string,
  to: string,
): Promise<string[]> {
  const deadline = Date.now() + maxWaitMs;
  while (switchingWorktree(repo.location) && Date.now() < deadline) await pause(50);
  const checkout = await checkoutOf(repo.location, branch);
  if (!checkout || checkout.operation) return [];

  const git = new Git(checkout.path);
  const changes = await changesBetween(git, from, to);
  const staged = new Set(
    await git.records(["diff-index", "--cached", "--name-only", "--no-renames", "-z", "HEAD", "--"]),
  );
  const behind = changes.filter(({ path }) => staged.has(path));
  if (behind.length === 0) return [];

  // Git refuses to overwrite any edit of the user's, but not an ignored file.
  if (obstacles(checkout.path, behind, settings.rules.ignoreCase).length === 0) {
    for (let tries = 0; tries < 5; tries++, await pause(200)) {
      await git.run(["update-index", "-q", "--refresh"], { exits: [0, 1, 128] });
      if ((await git.run(["read-tree", "-m", "-u", from, to], { exits: [0, 128] })).code === 0) return [];
    }
  }
  const paths = listSome(behind.map(({ path }) => path));
  return [
    `You switched to ${branch} while it moved, so ${checkout.path} has the old ${paths} staged. A commit there would revert this landing. See it with: git diff --cached`,
  ];
}
