// One case: a project's tasks go through the real CLI, in a scratch repository.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { readText } from "../../src/base/files.js";
import type { Event } from "../../src/model/events.js";
import type { TaskOutcome } from "../../src/model/outcome.js";
import { connect } from "../../src/store/sqlite.js";
import { cli, Scratch } from "../measure.js";
import { agentScript, type Method } from "./agent.js";
import { realBranch } from "./commits.js";
import { checkMinutes, jobs, sum, type Variant } from "./model.js";
import type { Project } from "./project.js";
import type { CaseResult } from "./result.js";

const run = promisify(execFile);
const pollMs = 250;

/** Starting forty tasks keeps a core busy, so only one case does that at a time. */
let lastStart: Promise<unknown> = Promise.resolve();

export class Day {
  readonly #repo = new Scratch([]);
  readonly #ids: string[] = [];
  readonly #events: Event[] = [];
  /** The timer of each task whose present work has been proposed. */
  readonly #reviews = new Map<string, NodeJS.Timeout>();
  readonly #commands: Promise<unknown>[] = [];
  readonly #supervisorSeconds = new Map<number, number>();
  #commandSeconds = 0;
  #failure: unknown;

  constructor(
    readonly project: Project,
    readonly variant: Variant,
    readonly scale: number,
    readonly signal: AbortSignal,
  ) {}

  /** Throws unless every task lands. The scratch folder is then kept, and named in the error. */
  async run(): Promise<CaseResult> {
    const { project, variant, scale } = this;
    const { folder } = this.#repo;
    try {
      const starting = lastStart.then(() => this.#start());
      lastStart = starting.then(({ started }) => started).catch(() => {});
      const { startedAt } = await starting;
      await this.#watch();
      await Promise.all(this.#commands);
      const result = {
        ...variant,
        project: project.name,
        lastCommit: project.tasks.at(-1)?.original ?? "",
        scale,
        tasks: project.tasks.map(({ minutes, needs, collidesWith }, index) => {
          return { id: this.#ids[index] ?? "", minutes, needs, collidesWith };
        }),
        startedAt,
        events: this.#events,
        methods: this.#ids.flatMap((_, index) => readText(this.#logOf(index))?.trim().split("\n") as Method[]),
        commits: Number(await this.#git("rev-list", "--count", "main")) - 1,
        differs: (await this.#git("diff", "--name-only", "main", project.tasks.at(-1)?.id ?? "")).match(/.+/g) ?? [],
        cpuSeconds: this.#commandSeconds + sum([...this.#supervisorSeconds.values()]),
      };
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
      return result;
    } catch (error) {
      this.#failure ??= error;
      for (const timer of this.#reviews.values()) clearTimeout(timer);
      await Promise.all(this.#commands);
      if (!this.signal.aborted) throw new Error(`${error}\nIts repository is ${this.#repo.root}`);
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
      throw error;
    }
  }

  async #git(...args: string[]): Promise<string> {
    return (await run("git", args, { cwd: this.#repo.root, env: this.#repo.env })).stdout;
  }

  /** The shell's `times` gives the CPU time of the command and its children. */
  async #ambit(...args: string[]): Promise<TaskOutcome> {
    const { root: cwd, env } = this.#repo;
    const words = ["-c", '"$@"; times >&2', "sh", process.execPath, cli, "--json", ...args];
    const { stdout, stderr } = await run("sh", words, { cwd, env, maxBuffer: 2 ** 28 });
    const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
    this.#commandSeconds += sum(times.map(([, minutes, seconds]) => 60 * Number(minutes) + Number(seconds)));
    return JSON.parse(stdout);
  }

  #logOf(index: number): string {
    return join(this.#repo.folder, "turns", String(index));
  }

  /** Returns when the first task has been started. `started` resolves when all have been. */
  async #start(): Promise<{ startedAt: number; started: Promise<unknown> }> {
    const { copies, tasks } = this.project;
    this.signal.throwIfAborted();
    await this.#git("fetch", "-q", "--keep", copies, realBranch);
    await this.#git("reset", "-q", "--hard", tasks[0]?.parent ?? "");
    this.#repo.write(this.#repo.folder, "turns/agent.sh", agentScript);
    writeFileSync(
      join(this.#repo.root, "ambit.toml"),
      `jobs = ${jobs}\nsetup = ""\nrepair_turns = 2\n[checks]\ntest = "sleep ${checkMinutes * this.scale}"\n`,
    );
    // Ambit's first runs fill its compile cache.
    for (let round = 0; round < 3; round++) await this.#ambit("status");
    const startedAt = Date.now();
    await this.#startTask(0);
    const started = this.#inBackground(async () => {
      for (let index = 1; index < tasks.length && !this.#failure; index++) await this.#startTask(index);
    });
    return { startedAt, started };
  }

  async #startTask(index: number): Promise<void> {
    const { grain, mode, review } = this.variant;
    const task = this.project.tasks[index];
    if (!task) return;
    const outcome = await this.#ambit(
      ...["run", `Make change ${index + 1}`, "--detach", `--${mode}`, "--land", review ? "review" : "auto"],
      ...["--lease", "24h"],
      ...task.scopes[grain].flatMap((pattern) => ["-w", pattern]),
      ...task.needs.flatMap((other) => ["--after", this.#ids[other] ?? ""]),
      ...["--", "sh", join(this.#repo.folder, "turns", "agent.sh")],
      ...[task.id, (task.minutes * this.scale).toFixed(3), this.#logOf(index)],
    );
    if (outcome.outcome !== "started" || !outcome.task) throw new Error(`A task did not start: ${outcome.message}`);
    this.#ids.push(outcome.task.id);
  }

  #inBackground(work: () => Promise<unknown>): Promise<unknown> {
    const done = work().catch((error) => (this.#failure ??= error));
    this.#commands.push(done);
    return done;
  }

  /** Reads the journal's table, since a command or a watcher of Ambit's would use the CPU that is being measured. */
  async #watch(): Promise<void> {
    const { tasks } = this.project;
    const longestPauseMs = 1000 * this.scale * (Math.max(...tasks.map((it) => it.minutes)) + this.variant.review);
    const store = connect(join(this.#repo.root, ".git", "ambit", "store.sqlite"), 30_000);
    try {
      const newer = store.prepare("select seq, at, subject, type, data from events where seq > ? order by seq");
      while (this.#events.filter(({ type }) => type === "task.landed").length < tasks.length) {
        await sleep(pollMs, undefined, { signal: this.signal });
        const rows = newer.all(this.#events.at(-1)?.seq ?? 0);
        for (const row of rows) this.#see({ ...row, data: JSON.parse(row.data) });
        if (rows.length > 0) this.#readSupervisorTimes();
        if (this.#failure) throw this.#failure;
        if (Date.now() - (this.#events.at(-1)?.at ?? 0) > longestPauseMs + 60_000) throw new Error("No task goes on.");
      }
    } catch (error) {
      this.#failure ??= error;
      if (this.#ids.length > 0) await this.#ambit("stop", ...this.#ids).catch(() => {});
      throw error;
    } finally {
      store.close();
    }
  }

  #see(event: Event): void {
    const { subject: id } = event;
    this.#events.push(event);
    if (event.type === "supervisor.started") this.#supervisorSeconds.set(event.data.process.pid, 0);
    if (event.type === "task.held" || event.type === "task.released") throw new Error(`${id}: ${event.type}`);
    if (event.type === "turn.started") {
      clearTimeout(this.#reviews.get(id));
      this.#reviews.delete(id);
    }
    if (event.type === "scope.checked" && this.variant.review > 0 && !this.#reviews.has(id)) {
      const delay = event.at + 1000 * this.scale * this.variant.review - Date.now();
      const clear = () => this.#inBackground(() => this.#ambit("land", id));
      this.#reviews.set(id, setTimeout(clear, delay));
    }
  }

  /** The kernel counts a process's time, and that of its ended children, in ticks of 10 ms. */
  #readSupervisorTimes(): void {
    for (const pid of this.#supervisorSeconds.keys()) {
      const ticks = readText(`/proc/${pid}/stat`)?.split(") ").at(-1)?.split(" ").slice(11, 15);
      if (ticks) this.#supervisorSeconds.set(pid, sum(ticks.map(Number)) / 100);
    }
  }
}
