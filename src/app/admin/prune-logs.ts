import { rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder, statOf } from "../../base/files.js";
import type { Repo } from "../../context/repo.js";
import { forgetShown } from "../tasks/shown.js";

const maxAgeMs = 14 * 86_400_000;
const maxTotalBytes = 100 * 2 ** 20;

function logsIn(folder: string) {
  return listFolder(folder).flatMap((name) => {
    const stats = name.endsWith(".log") ? statOf(join(folder, name)) : undefined;
    return stats ? { path: join(folder, name), size: stats.size, at: stats.mtimeMs } : [];
  });
}

/**
 * Deletes the logs of checks, and of tasks and cards that have ended, if they are old or the newer ones take all the
 * room. Returns how many it deleted, or would delete in a dry run.
 */
export async function pruneLogs(repo: Repo, dryRun: boolean): Promise<number> {
  const { stateDir, store } = repo;
  // These are listed first, so that a task which starts meanwhile is not taken for one that has ended.
  const [owners, shown] = [listFolder(join(stateDir, "tasks")), listFolder(join(stateDir, "shown"))];
  const open = new Set([...(await store.openTasks()), ...(await store.openCards())].map(({ id }) => id));
  for (const subject of shown) if (!open.has(subject) && !dryRun) forgetShown(repo, subject);
  const ended = owners.filter((id) => !open.has(id)).map((id) => join(stateDir, "tasks", id));
  let [total, removed] = [0, 0];
  for (const { path, size, at } of [join(stateDir, "checks"), join(stateDir, "drafts"), ...ended]
    .flatMap(logsIn)
    .sort((a, b) => b.at - a.at)) {
    total += size;
    if (total <= maxTotalBytes && at >= Date.now() - maxAgeMs) continue;
    if (!dryRun) rmSync(path, { force: true });
    removed++;
  }
  return removed;
}
