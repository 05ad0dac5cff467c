import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Fleet } from "./fleet.js";
import { Random } from "./random.js";
import { record } from "./records.js";
import { type Clone, git } from "./world.js";

/** Edits and commits in a checkout while tasks land there, and records every edit that is lost. */
export class User {
  readonly clone: Clone;
  private readonly folder: string;
  private readonly fleet: Fleet;
  private readonly random: Random;
  /** Edits that are never to be committed, by path. */
  private readonly privateEdits = new Map<string, string>();
  private readonly pushes: boolean;
  /** A git attributes file that keeps both sides of a conflict. Only the user's own pulls use it. */
  private readonly keepBoth: string;
  private edits = 0;

  constructor(folder: string, fleet: Fleet, clone: Clone, seed: number) {
    this.folder = folder;
    this.fleet = fleet;
    this.clone = clone;
    this.random = new Random(seed, `user ${clone.name}`);
    this.pushes = clone.env.AMBIT_STORE !== undefined;
    this.keepBoth = join(folder, "attributes");
    writeFileSync(this.keepBoth, "* merge=union\n");
  }

  async begin(): Promise<void> {
    for (const path of ["notes.txt", "untracked.txt", "src/a0/own.cfg"])
      this.privateEdits.set(path, this.edit(path, true));
    await this.describe("before");
  }

  async end(): Promise<void> {
    for (const [path, line] of this.privateEdits) this.expect(path, line);
    await this.describe("after");
  }

  /** Puts an ignored file where a task will add one. */
  keepIgnored(path: string): void {
    this.privateEdits.set(path, this.edit(path, true));
  }

  dropIgnored(path: string): void {
    const line = this.privateEdits.get(path);
    if (line && this.expect(path, line)) rmSync(join(this.clone.path, path));
    this.privateEdits.delete(path);
  }

  /**
   * Makes about one commit per `tasksPerCommit` finished tasks. With a timer, a slow machine would move the target
   * faster than a batch can be checked. No other user edits `files`, since conflicts between users are not under test.
   */
  async work(files: string[], tasksPerCommit: number, ended: () => number, finished: AbortSignal): Promise<void> {
    const { random } = this;
    const rest = (ms: number) => sleep(ms, undefined, { signal: finished }).catch(() => {});
    for (let due = 0; ; due += random.next() * 2 * tasksPerCommit) {
      do await rest(random.below(3000));
      while (ended() < due && !finished.aborted);
      if (finished.aborted) return;
      const path = random.pick(files);
      const line = this.edit(path, false);
      if (random.chance(0.3)) await git(this.clone, "add", path);
      await rest(random.below(4000));
      if (this.expect(path, line)) await this.commit(path, line);
      const chore = random.weighted({ none: 6, gc: 1, stop: 2 });
      if (chore === "gc") await this.fleet.ambit(this.clone, ["gc"]);
      if (chore === "stop") await this.stopOne();
    }
  }

  private edit(path: string, isPrivate: boolean): string {
    const line = `${isPrivate ? "private" : "user"}-${this.clone.name}-${this.edits++} ${path}`;
    appendFileSync(join(this.clone.path, path), `${line}\n`);
    record(this.folder, "user", { did: "edit", clone: this.clone.name, path, line, private: isPrivate });
    return line;
  }

  private expect(path: string, line: string): boolean {
    const file = join(this.clone.path, path);
    const isThere = existsSync(file) && readFileSync(file, "utf8").includes(`${line}\n`);
    if (!isThere) record(this.folder, "user", { did: "miss", clone: this.clone.name, path, line });
    return isThere;
  }

  /** A landing holds git's locks for a while, so the steps are retried. If they never succeed, the run fails. */
  private async retryGit(...steps: string[][]): Promise<void> {
    for (let tries = 0; ; tries++) {
      let failure: string | undefined;
      for (const args of steps) {
        const { ok, out, err } = await git(this.clone, ...args);
        if (ok) continue;
        failure = `git ${args.join(" ")}: ${out}${err}`;
        break;
      }
      if (!failure) return;
      if (tries === 300) throw new Error(`The user of ${this.clone.path} cannot continue: ${failure}`);
      await sleep(200 + this.random.below(600));
    }
  }

  private async commit(path: string, line: string): Promise<void> {
    await this.retryGit(["commit", "-q", "--allow-empty", "-m", line, "--", path]);
    const { out } = await git(this.clone, "log", "-1", "--format=%H", "--fixed-strings", `--grep=${line}`);
    record(this.folder, "user", { did: "commit", commit: out.trim() });
    const pull = ["-c", `core.attributesFile=${this.keepBoth}`, "pull", "-q", "--no-rebase", "--no-edit"];
    if (this.pushes) await this.retryGit(pull, ["push", "-q"]);
  }

  private async stopOne(): Promise<void> {
    const tasks = (await this.fleet.ambit(this.clone, ["status"]))?.tasks ?? [];
    const busy = tasks.filter(({ phase }) => ["waiting", "working", "landing"].includes(phase));
    if (busy.length > 0) await this.fleet.ambit(this.clone, ["stop", this.random.pick(busy).id]);
  }

  private async describe(when: "before" | "after"): Promise<void> {
    const { name, path } = this.clone;
    const config = readFileSync(join(path, ".git", "config"), "utf8");
    const status = (await git(this.clone, "status", "--porcelain", "--ignored")).out;
    record(this.folder, "clones", { clone: name, when, config, status });
  }
}
