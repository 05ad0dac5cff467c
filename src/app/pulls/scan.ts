import { join } from "node:path";
import pMap from "p-map";
import { readJson, statOf, writeJson } from "../../base/files.js";
import { conflictsOf } from "../../conflicts/worktree/conflicts.js";
import type { Project } from "../../context/project.js";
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
  /** Its comments have been read for these commits, and call for nothing. */
  leftAlone?: boolean;
}

/** With no `found`, one of its branches is gone, unless git `failed` to merge them. */
export type Scanned = { pull: Pull; found?: Finding; failed?: string };

/** Git's own merge in place of each program that the user's config would hand a stranger's files to. */
function withoutDrivers({ location }: Project): string[] {
  const drivers = [...location.settings.keys()].filter((key) => /^merge\..+\.driver$/.test(key));
  return ["merge.renormalize=false", ...drivers.map((key) => `${key}=git merge-file %A %O %B`)];
}

/** Merges a pull request's commits, in memory. For a fork, no program but git runs. */
export async function tryMerge(
  project: Project,
  pull: Pick<Pull, "from">,
  head: string,
  incoming: string,
): Promise<Finding> {
  try {
    const merge = await mergeCommits(project.git, head, incoming, pull.from === "here" ? [] : withoutDrivers(project));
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

function memoryOf({ stateDir }: Project): string {
  return join(stateDir, "pulls.json");
}

export function hasScanned(project: Project): boolean {
  return statOf(memoryOf(project)) !== undefined;
}

export function rememberScan(project: Project, scanned: Scanned[]): void {
  writeJson(memoryOf(project), Object.fromEntries(scanned.map(({ pull, found }) => [pull.number, found])));
}

function refsOf(pulls: Pull[]): string[] {
  return pulls.flatMap((pull) => [headRef(pull), branchRef(pull.base)]);
}

/** Decides with git which of these conflict. It takes one fetch, and merges only what has changed since the last scan. */
export async function scanPulls(project: Project, { remote }: Host, pulls: Pull[]): Promise<Scanned[]> {
  await requireHistory(project);
  const commits = await remote.fetch(refsOf(pulls));
  const known = readJson<Record<number, Finding | undefined>>(memoryOf(project)) ?? {};
  return pMap(
    pulls,
    async (pull) => {
      project.signal.throwIfAborted();
      const [head, incoming, before] = [
        commits.get(headRef(pull)),
        commits.get(branchRef(pull.base)),
        known[pull.number],
      ];
      if (!head || !incoming) return { pull };
      if (before?.head === head && before.incoming === incoming) return { pull, found: before };
      return tryMerge(project, pull, head, incoming).then(
        (found) => ({ pull, found }),
        (error) => (error instanceof GitError ? { pull, failed: error.reason } : Promise.reject(error)),
      );
    },
    { concurrency: 4 },
  );
}

export async function scanOpenPulls(project: Project, host: Host): Promise<Scanned[]> {
  // A list that shifts between two pages names one twice.
  const pulls = [...new Map((await host.forge.openPulls()).map((pull) => [pull.number, pull])).values()];
  const scanned = await scanPulls(project, host, pulls);
  rememberScan(project, scanned);
  const targets = (await project.store.openTasks())
    .filter(({ land }) => land === "pr")
    .map(({ target }) => branchRef(target));
  await host.remote.keepOnly([...refsOf(pulls), ...targets]);
  return scanned;
}
