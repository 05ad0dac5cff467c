// The forge's statuses belong to a commit, and not to its tree. So a candidate that is built again gets the same commit.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { hasCode } from "../base/errors.js";
import { readJson, writeJson } from "../base/files.js";
import type { Check, ForgeTarget } from "../checks/check.js";
import { Staging } from "../checks/forge/staging.js";
import type { Context } from "../context/context.js";
import { lookUp } from "../git/objects.js";
import { isOn } from "../git/repository.js";
import { userCommit } from "./commit.js";

type StagingContext = Context<"repo" | "settings" | "output">;

interface Wish {
  tree: string;
  parent: string;
  message: string;
}

const maxRemembered = 1000;

/** The staging branches are looked for once for each reading of the gate. */
const leftBehind = new WeakMap<Check, Promise<string[]>>();

/** Finds the commit among those that an earlier drainer, perhaps on another machine, had pushed. */
async function adopt({ repo }: StagingContext, heads: string[], wish: Wish): Promise<string | undefined> {
  if (heads.length === 0) return undefined;
  const mustSign = isOn(repo.location.settings, "commit.gpgsign");
  const listed = await repo.git.line([
    "rev-list",
    "--no-commit-header",
    "--format=%H %T %P",
    ...heads,
    `^${wish.parent}`,
  ]);
  for (const line of listed.split("\n").filter((each) => each.endsWith(` ${wish.tree} ${wish.parent}`))) {
    const [commit = ""] = line.split(" ");
    const { stdout } = await repo.git.run(["cat-file", "commit", commit]);
    const end = stdout.indexOf("\n\n");
    if (stdout.slice(end + 2) === wish.message && (!mustSign || /^gpgsig/m.test(stdout.slice(0, end)))) return commit;
  }
  return undefined;
}

export async function stagedCommit(
  ctx: StagingContext,
  check: Check,
  target: ForgeTarget,
  wish: Wish,
): Promise<string> {
  const { git, stateDir, location } = ctx.repo;
  const file = join(stateDir, "staged-commits.json");
  // The forge may have refused the commit for its author or its signature, and the user has changed those since.
  const identity = [...location.settings].filter(([key]) =>
    /^(user|author|committer|gpg)\.|^commit\.gpgsign$/.test(key),
  );
  const key = createHash("sha256")
    .update(JSON.stringify([wish, identity]))
    .digest("hex");
  // Without them, CI only runs once more.
  const fetchLeft = () => new Staging(ctx, target).fetchLeft().catch((e) => (hasCode(e) ? [] : Promise.reject(e)));
  const heads = leftBehind.get(check) ?? fetchLeft();
  leftBehind.set(check, heads);

  const known = readJson<Record<string, string>>(file)?.[key];
  const commit =
    (await adopt(ctx, await heads, wish)) ??
    (known && (await lookUp(git, [known]))[0]?.id) ??
    (await userCommit(ctx, wish.tree, [wish.parent], wish.message));
  if (commit !== known) {
    const remembered = Object.entries(readJson<Record<string, string>>(file) ?? {}).slice(-maxRemembered);
    writeJson(file, { ...Object.fromEntries(remembered), [key]: commit });
  }
  return commit;
}
