import { join } from "node:path";
import pMap from "p-map";
import { readJson, statOf, writeJson } from "../../base/files.js";
import { conflictsOf } from "../../conflicts/worktree/conflicts.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Pull } from "../../forge/forge.js";
import type { Host } from "../../forge/open.js";
import { branchRef, headRef } from "../../forge/remote.js";
import { GitError } from "../../git/git.js";
import { mergeCommits } from "../../git/merge-tree.js";
import { requireHistory } from "./source.js";

interface Finding {
  /** The two commits that were merged. */
  head: string;
  incoming: string;
  state: "clean" | "conflicted" | "unrelated";
  paths: string[];
  /** The pull request's comments were read for these commits, and no action is needed. */
  leftAlone?: boolean;
}

/** Without `found`, either git `failed` to merge the branches, or one of them no longer exists. */
export type Scanned = { pull: Pull; found?: Finding; failed?: string };

/** Replaces the user's merge drivers with git's own merge, so that no other program receives untrusted files. */
function withoutDrivers({ location }: Repo): string[] {
  const drivers = [...location.settings.keys()].filter((key) => /^merge\..+\.driver$/.test(key));
  return ["merge.renormalize=false", ...drivers.map((key) => `${key}=git merge-file %A %O %B`)];
}

/** Merges a pull request's commits in memory. For a fork, no program other than git runs. */
export async function tryMerge(repo: Repo, pull: Pick<Pull, "from">, head: string, incoming: string): Promise<Finding> {
  try {
    const merge = await mergeCommits(repo.git, head, incoming, pull.from === "here" ? [] : withoutDrivers(repo));
    return {
      head,
      incoming,
      state: merge.clean ? "clean" : "conflicted",
      paths: conflictsOf(merge).map(({ path }) => path),
    };
  } catch (error) {
    if (error instanceof GitError && /unrelated histories/.test(error.reason))
      return { head, incoming, state: "unrelated", paths: [] };
    throw error;
  }
}

function scanCacheFile({ stateDir }: Repo): string {
  return join(stateDir, "pulls.json");
}

export function hasScanned(repo: Repo): boolean {
  return statOf(scanCacheFile(repo)) !== undefined;
}

export function rememberScan(repo: Repo, scanned: Scanned[]): void {
  writeJson(scanCacheFile(repo), Object.fromEntries(scanned.map(({ pull, found }) => [pull.number, found])));
}

function refsOf(pulls: Pull[]): string[] {
  return pulls.flatMap((pull) => [headRef(pull), branchRef(pull.base)]);
}

/**
 * Finds out with git which pull requests conflict. It fetches once, and merges only what changed since the last scan.
 */
export async function scanPulls(
  { repo, signal }: Context<"repo" | "signal">,
  { remote }: Host,
  pulls: Pull[],
): Promise<Scanned[]> {
  await requireHistory(repo);
  const commits = await remote.fetch(refsOf(pulls));
  const known = readJson<Record<number, Finding | undefined>>(scanCacheFile(repo)) ?? {};
  return pMap(
    pulls,
    async (pull) => {
      signal.throwIfAborted();
      const [head, incoming, before] = [
        commits.get(headRef(pull)),
        commits.get(branchRef(pull.base)),
        known[pull.number],
      ];
      if (!head || !incoming) return { pull };
      if (before?.head === head && before.incoming === incoming) return { pull, found: before };
      return tryMerge(repo, pull, head, incoming).then(
        (found) => ({ pull, found }),
        (error) => (error instanceof GitError ? { pull, failed: error.reason } : Promise.reject(error)),
      );
    },
    { concurrency: 4 },
  );
}

export async function scanOpenPulls(ctx: Context<"repo" | "signal">, host: Host): Promise<Scanned[]> {
  // A pull request can appear twice if the list changed between two pages.
  const pulls = [...new Map((await host.forge.openPulls()).map((pull) => [pull.number, pull])).values()];
  const scanned = await scanPulls(ctx, host, pulls);
  rememberScan(ctx.repo, scanned);
  const targets = (await ctx.repo.store.openTasks())
    .filter(({ land }) => land === "pr")
    .map(({ target }) => branchRef(target));
  await host.remote.keepOnly([...refsOf(pulls), ...targets]);
  return scanned;
}
