// A plan in the foreground records a task only when that starts. Until then, a small file tells others about it.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { listFolder, readJson, writeJson } from "../../base/files.js";
import { newId } from "../../base/ids.js";
import { identify, isDead, type ProcessId } from "../../base/processes.js";
import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";
import type { Repo } from "../../context/repo.js";
import type { PlannedTask } from "../../model/board.js";
import type { Entry } from "./entry.js";

interface Stored {
  process: ProcessId;
  tasks: PlannedTask[];
}

const throttleMs = 250;

function folderOf({ stateDir }: Repo): string {
  return join(stateDir, "plans");
}

function plannedOf({ item, row }: Entry): PlannedTask {
  const [name, waitsFor] = [row.name, row.detail || "waits for a free job"].map(redact) as [string, string];
  return { name, intent: shorten(item.request.intent, 300), waitsFor };
}

/** Keeps the file of one run of a plan. A file that cannot be written never fails the plan. */
export class PendingFile {
  private readonly file: string;
  private timer?: NodeJS.Timeout;

  constructor(repo: Repo) {
    this.file = join(folderOf(repo), `${newId("p-")}.json`);
  }

  update(entries: Entry[]): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const tasks = entries.filter(({ row, result }) => !row.task && !result).map(plannedOf);
      attempt(() => writeJson(this.file, { process: identify(process.pid), tasks } satisfies Stored));
    }, throttleMs).unref();
  }

  close(): void {
    clearTimeout(this.timer);
    attempt(() => rmSync(this.file, { force: true }));
  }
}

/** The tasks that running plans have not begun yet. It removes the file of a plan that was killed. */
export function plannedTasks(repo: Repo): PlannedTask[] {
  return listFolder(folderOf(repo))
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => {
      const file = join(folderOf(repo), name);
      const stored = readJson<Stored>(file);
      if (stored?.process && !isDead(stored.process)) return stored.tasks;
      attempt(() => rmSync(file, { force: true }));
      return [];
    });
}
