import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "./jobs.js";
import { maxCommands, type Site } from "./people.js";
import type { Clone } from "./world.js";

/** How long a person looks for something to happen, before going on without it. */
const patienceMs = 20_000;

async function until(hasHappened: () => boolean | Promise<boolean>, limitMs = patienceMs): Promise<void> {
  for (const began = Date.now(); Date.now() - began < limitMs && !(await hasHappened()); ) await sleep(300);
}

function hasLine(file: string, line: string): boolean {
  try {
    return readFileSync(file, "utf8").includes(line);
  } catch {
    return false;
  }
}

/**
 * Chance would rarely change a parent just while it has a child. So the reviewer of some jobs waits for the child, and
 * then releases the parent, or sends a note that makes its agent add a line or break the check.
 */
export class Family {
  /** After a note, the task runs in the background. */
  wasNoted = false;
  private readonly site: Site;
  private readonly clone: Clone;
  private readonly job: Job;

  constructor(site: Site, clone: Clone, job: Job) {
    this.site = site;
    this.clone = clone;
    this.job = job;
  }

  /** Does what comes before a command, and returns the command to run. */
  async prepare(command: string[], task = ""): Promise<string[]> {
    const { name, manner, child, paths } = this.job;
    if (!child || command[0] !== "land") return command;
    const { progress } = this.site;
    progress.of(name).proposedTask.set(task);
    if (manner === "reviewed-noted" && !this.wasNoted) return this.noteDuringTurn(task, child);
    const workspace = await progress.of(child).clearedWorkspace.value;
    if (manner === "reviewed-released") return ["release", task];
    if (!this.wasNoted) return this.note(task);
    // If the parent landed now, the child could land behind it with no carry.
    if (manner === "reviewed-noted" && workspace)
      await until(() => hasLine(join(workspace, paths[0] as string), `${name}-note`));
    return command;
  }

  private ambit(...args: string[]) {
    return this.site.fleet.ambit(this.clone, args, this.job.name);
  }

  private async note(task: string): Promise<string[]> {
    for (let count = 0; count < maxCommands && !this.wasNoted; count++) {
      if (count > 0) await sleep(1000);
      this.wasNoted = (await this.ambit("tell", task, "Note from the reviewer"))?.task !== undefined;
    }
    return ["wait", task];
  }

  /** The child's agent goes on once the parent's turn waits for it, or has wrongly begun. */
  private async noteDuringTurn(task: string, child: string): Promise<string[]> {
    const mark = (job: string, what: string) => join(this.site.folder, "once", `${job}.${what}`);
    const hasEnded = this.site.progress.of(child).landedTask.value.then(() => true);
    await until(() => existsSync(mark(child, "ready")) || Promise.race([hasEnded, sleep(0, false)]), Infinity);
    const next = await this.note(task);
    const waits = async () => /turn waits/.test((await this.ambit("show", task))?.task?.state ?? "");
    await until(() => existsSync(mark(this.job.name, "noted")) || waits());
    writeFileSync(mark(child, "go"), "");
    return next;
  }
}
