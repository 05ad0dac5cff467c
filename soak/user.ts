import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Fleet } from "./fleet.js";
import { stashedFile, usersFolder } from "./jobs.js";
import { Random } from "./random.js";
import { type Fate, record } from "./records.js";
import { type Clone, git } from "./world.js";

/** Edits, commits, stashes, switches branch and rewrites history in a checkout while tasks land there, and records every edit that is lost. */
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
  /** The lines of the user's stashes, oldest first. */
  private readonly stashed: string[] = [];
  /** The user does one thing at a time. */
  private doing: Promise<unknown> = Promise.resolve();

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
    await this.retryGit(["branch", "topic"], ["switch", "-qc", "unconfigured"], ["rm", "-q", "ambit.toml"]);
    await this.retryGit(["commit", "-qm", "Remove ambit.toml"], ["switch", "-q", "main"]);
    for (const branch of ["topic", "unconfigured"]) await this.recordBranch(branch);
    await this.stash();
    for (const path of ["notes.txt", "untracked.txt", "src/a0/own.cfg"])
      this.privateEdits.set(path, this.edit(path, "private"));
    await this.describe("before");
  }

  async end(): Promise<void> {
    await this.doing;
    for (const [path, line] of this.privateEdits) this.expect(path, line);
    await this.describe("after");
  }

  /** Puts an ignored file where a task will add one. */
  keepIgnored(path: string): void {
    this.privateEdits.set(path, this.edit(path, "private"));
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
      await this.inTurn(async () => {
        const path = random.pick(files);
        const line = this.edit(path, "user");
        if (random.chance(0.3)) await git(this.clone, "add", path);
        await rest(random.below(4000));
        if (!this.expect(path, line)) return;
        await this.commit(path, line);
        await this.push();
      });
      const chore = random.weighted({ none: 3, gc: 1, stop: 2, stash: 1, switch: 1, rewrite: 1 });
      const awhile = () => rest(random.below(3000));
      if (chore === "stash") await this.inTurn(() => (this.stashed.length > 2 ? this.dropStash() : this.stash()));
      if (chore === "switch") await this.visit(random.pick(["topic", "unconfigured"] as const), awhile);
      if (chore === "rewrite") await this.rewrite(awhile);
      if (chore === "gc") await this.fleet.ambit(this.clone, ["gc"]);
      if (chore === "stop") await this.stopOne();
    }
  }

  /** Leaves the target for another branch until `meanwhile` ends. The branch `unconfigured` has no `ambit.toml`. */
  visit(branch: "topic" | "unconfigured", meanwhile: () => Promise<unknown>): Promise<void> {
    return this.inTurn(async () => {
      await this.switchTo(branch);
      record(this.folder, "user", { did: "switch", branch });
      if (branch === "topic") {
        const path = `${usersFolder}/topic.txt`;
        await this.commit(path, this.edit(path, "topic"));
        await this.recordBranch(branch);
      }
      await meanwhile();
      await this.switchTo("main");
    });
  }

  /** Commits a file to the target, and takes it out of history again when `meanwhile` ends. It is never pushed. */
  rewrite(meanwhile: () => Promise<unknown>): Promise<void> {
    return this.inTurn(async () => {
      const path = `${usersFolder}/draft-${this.clone.name}-${this.edits}.txt`;
      const draft = this.edit(path, "draft");
      await this.commit(path, draft);
      await meanwhile();
      rmSync(join(this.clone.path, path));
      this.edit(`${usersFolder}/${this.clone.name}.txt`, "user");
      await this.retryGit(["add", usersFolder]);
      // The editor fails on any other commit's message, so a task that has just landed is never amended.
      const editor = `core.editor=grep -q '^${draft}$'`;
      if ((await git(this.clone, "-c", editor, "commit", "-q", "--amend", "--", usersFolder)).ok)
        record(this.folder, "user", { did: "amend" });
      else await this.fixUp(usersFolder, draft);
      await this.push();
    });
  }

  /** Folds an edit into an earlier commit, which rebases the tasks that have landed since. */
  private async fixUp(path: string, subject: string): Promise<void> {
    const commit = (await git(this.clone, "log", "-1", "--format=%H", "-F", `--grep=${subject}`)).out.trim();
    await this.commit(path, `fixup! ${commit}`);
    // A rebase needs a clean tree. With --autostash, one that fails would leave the private edit in a stash.
    const notes = join(this.clone.path, "notes.txt");
    const text = readFileSync(notes);
    await this.retryGit(["checkout", "-q", "--", "notes.txt"]);
    if ((await git(this.clone, "-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", `${commit}^`)).ok)
      record(this.folder, "user", { did: "rebase" });
    // It lost a race with a landing. --abort would move the target back to where the rebase began.
    else if ((await git(this.clone, "rebase", "--quit")).ok) await this.retryGit(["switch", "-qf", "main"]);
    writeFileSync(notes, text);
  }

  private inTurn(action: () => Promise<void>): Promise<void> {
    const done = this.doing.then(action);
    this.doing = done;
    return done;
  }

  /** By default git itself would overwrite an ignored file, where a task has landed one in the meantime. */
  private switchTo(branch: string): Promise<void> {
    return this.retryGit(["switch", "-q", "--no-overwrite-ignore", branch]);
  }

  private async recordBranch(branch: string): Promise<void> {
    const commit = (await git(this.clone, "rev-parse", branch)).out.trim();
    record(this.folder, "user", { did: "branch", clone: this.clone.name, branch, commit });
  }

  private async stash(): Promise<void> {
    const line = this.edit(stashedFile, "stashed");
    await this.retryGit(["stash", "push", "-q", "-m", line, "--", stashedFile]);
    this.stashed.push(line);
  }

  /** The newest stash must be the user's own, since that is the one that their `git stash pop` would take. */
  private async dropStash(): Promise<void> {
    const line = this.stashed.pop() as string;
    const isNewest = async () => (await git(this.clone, "stash", "list", "-1")).out.includes(line);
    if (!(await isNewest()))
      return record(this.folder, "user", { did: "miss", clone: this.clone.name, path: stashedFile, line });
    // A `git stash` that was retried may have saved the edit twice.
    do await this.retryGit(["stash", "drop", "-q"]);
    while (await isNewest());
    record(this.folder, "user", { did: "drop-stash", line });
  }

  private edit(path: string, fate: Fate): string {
    const line = `${fate}-${this.clone.name}-${this.edits++} ${path}`;
    appendFileSync(join(this.clone.path, path), `${line}\n`);
    record(this.folder, "user", { did: "edit", clone: this.clone.name, path, line, fate });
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

  private async commit(path: string, subject: string): Promise<void> {
    if (path.startsWith(usersFolder)) await this.retryGit(["add", path]);
    await this.retryGit(["commit", "-q", "--allow-empty", "-m", subject, "--", path]);
    record(this.folder, "user", { did: "commit" });
  }

  private async push(): Promise<void> {
    const pull = ["-c", `core.attributesFile=${this.keepBoth}`, "pull", "-q", "--no-rebase", "--no-edit"];
    // A pull that meets staged files resets and restores them, which would undo the roll-back of a killed landing.
    if (this.pushes) await this.retryGit(["diff", "--cached", "--name-only", "--exit-code"], pull, ["push", "-q"]);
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
