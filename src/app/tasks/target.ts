import { join } from "node:path";
import { UserError } from "../../base/errors.js";
import { realPath, statOf } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { branchTip, lookUp } from "../../git/objects.js";
import { branchOf, isOn } from "../../git/repository.js";

async function currentBranch({ repo, caller }: Context<"repo" | "caller">): Promise<string | undefined> {
  const { location, git } = repo;
  const { here } = caller;
  if (!here) return branchOf({ path: location.top, gitDir: location.gitDir });
  return (await git.line(["symbolic-ref", "-q", "HEAD"], { exits: [0, 1] })).slice("refs/heads/".length) || undefined;
}

/** Returns the name of the branch that work will land on. */
export async function targetName(ctx: Context<"repo" | "settings" | "caller">, named?: string): Promise<string> {
  const target = named ?? ctx.settings.config.target ?? (await currentBranch(ctx));
  if (target === undefined) {
    throw new UserError("detached-head", "Your checkout has a detached HEAD, so there is no branch to land on.", [
      "Switch to a branch (git switch main), or set `target` in ambit.toml.",
      "A new task can also name one: ambit run INTENT --target BRANCH",
    ]);
  }
  if (/[\s:~^?*[\\]|\.\.|@\{/.test(target))
    throw new UserError("no-target", `"${target}" is not the name of a branch.`, [
      "List the branches with: git branch",
    ]);
  // Git does this to every name that it is given.
  return isOn(ctx.repo.location.settings, "core.precomposeunicode") ? target.normalize("NFC") : target;
}

export async function requireBranch({ git, location }: Repo, target: string): Promise<void> {
  // The target is nearly always a loose ref. Checking for the file avoids a git process, which keeps a refusal fast.
  // A Mac's disk also finds the file by another spelling, which would be a second target with claims of its own.
  const file = join(location.commonDir, "refs", "heads", target);
  if (statOf(file)?.isFile() && realPath(file) === file) return;
  if (await branchTip(git, `refs/heads/${target}`)) return;
  if ((await lookUp(git, ["HEAD"]))[0])
    throw new UserError("no-target", `There is no branch "${target}" to land on.`, [
      "List the branches with: git branch",
    ]);
  throw new UserError(
    "no-commits",
    "This repository has no commit yet, so there is nothing for a task to start from.",
    ['Make the first one: git add -A && git commit --allow-empty -m "First commit"'],
  );
}
