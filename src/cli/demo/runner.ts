import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { join as shellJoin } from "shlex";
import { inheritedEnvironment } from "../../base/environment.js";
import { statOf } from "../../base/files.js";
import { pause } from "../../base/timing.js";
import { Git } from "../../git/git.js";
import type { JournalEntry, Phase, Status } from "../../model/outcome.js";
import { indent } from "../output/render.js";
import { colorsFor } from "../output/terminal.js";
import { demoFiles } from "./project.js";

export interface Running {
  /** All that the command has printed so far, on stdout and stderr. */
  output(): string;
  stdout(): string;
  exit: Promise<unknown[]>;
  end(): void;
}

/** Runs real `ambit` commands in a temporary repository, and shows their output. */
export class DemoRunner {
  private readonly started: Running[] = [];
  private readonly out: NodeJS.WriteStream;
  readonly signal: AbortSignal;
  private readonly repo: string;
  private readonly env: NodeJS.ProcessEnv;
  readonly signalFolder: string;
  /** How long to pause after each command, so that someone watching the board can follow. */
  pauseMs = 0;

  constructor(folder: string, out: NodeJS.WriteStream, signal: AbortSignal) {
    this.out = out;
    this.signal = signal;
    // Ambit looks for changes in the folders above a project. Two levels keep that search inside the temporary folder.
    this.repo = join(folder, "projects", "shop");
    this.signalFolder = join(folder, "signals");
    const { AMBIT_TASK: _, ...inherited } = inheritedEnvironment();
    const PATH = [dirname(process.execPath), inherited.PATH].join(delimiter);
    const FORCE_COLOR = colorsFor(out).isColorSupported ? "1" : undefined;
    this.env = {
      ...inherited,
      PATH,
      FORCE_COLOR,
      AMBIT_HOME: join(folder, "ambit"),
      AMBIT_TOKEN: process.env.AMBIT_TOKEN,
      AMBIT_DEMO: "1",
      DEMO: this.signalFolder,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  git(...args: string[]): Promise<string> {
    return new Git(this.repo).line(args, { env: this.env });
  }

  async createRepository(): Promise<void> {
    mkdirSync(this.signalFolder);
    for (const [path, text] of Object.entries(demoFiles)) {
      mkdirSync(dirname(join(this.repo, path)), { recursive: true });
      writeFileSync(join(this.repo, path), text);
    }
    await this.git("init", "-q", "-b", "main");
    await this.git("config", "user.name", "Ambit demo");
    await this.git("config", "user.email", "demo@example.com");
    await this.git("add", "-A");
    await this.git("commit", "-q", "-m", "Open the shop");
  }

  heading(text: string): void {
    this.out.write(`\n${colorsFor(this.out).bold(text)}\n`);
  }

  quote(text: string): void {
    this.out.write(`${indent(text.trimEnd())}\n`);
  }

  print(text: string): void {
    this.out.write(text);
  }

  start(...args: string[]): Running {
    this.print(`${colorsFor(this.out).cyan(`$ ${shellJoin(["ambit", ...args])}`)}\n`);
    return this.startSilently(...args);
  }

  startSilently(...args: string[]): Running {
    const child = spawn(process.execPath, [process.argv[1] as string, ...args], {
      cwd: this.repo,
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    let [output, stdout] = ["", ""];
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdout.on("data", (text) => (stdout += text));
    const running = {
      stdout: () => stdout,
      output: () => output,
      exit: once(child, "close"),
      end: () => void child.kill(),
    };
    this.started.push(running);
    return running;
  }

  async finish(running: Running, expected: number): Promise<void> {
    const [code] = await running.exit;
    this.signal.throwIfAborted();
    this.quote(running.output());
    if (code !== expected) throw new Error(`The demo expected exit ${expected} there, and got ${code}.`);
    await pause(this.pauseMs, this.signal);
  }

  async until(running: Running, isDone: () => boolean | Promise<boolean>): Promise<void> {
    let ended = false;
    void running.exit.then(() => (ended = true));
    while (!(await isDone())) {
      if (ended) throw new Error(`A command of the demo ended early:\n${running.output()}`);
      await pause(25, this.signal);
    }
  }

  /** Returns a test for whether a scripted agent has created the signal file with this name. */
  hasSignalled(name: string): () => boolean {
    return () => statOf(join(this.signalFolder, name)) !== undefined;
  }

  /** The id of the task that has this intent and is in this phase, if there is one. */
  async findTask(intent: string, phase: Phase): Promise<string | undefined> {
    const status = this.startSilently("status", "--json");
    await status.exit;
    this.signal.throwIfAborted();
    const { tasks }: Status = JSON.parse(status.stdout());
    return tasks.find((task) => task.intent === intent && task.phase === phase)?.id;
  }

  isWaiting(intent: string): () => Promise<boolean> {
    return async () => (await this.findTask(intent, "waiting")) !== undefined;
  }

  async stopAll(): Promise<void> {
    for (const running of this.started) running.end();
    await Promise.all(this.started.map(({ exit }) => exit));
  }

  private async ask<Reply>(...args: string[]): Promise<Partial<Reply>> {
    const running = this.startSilently(...args, "--json");
    await running.exit;
    return JSON.parse(running.stdout() || "{}");
  }

  /** Ends the tasks that a visitor has started on the board, and waits for their supervisor, which outlives the server. */
  async releaseAll(): Promise<void> {
    await this.stopAll();
    const { tasks = [] } = await this.ask<Status>("status");
    const open = tasks.filter(({ activity }) => activity).map(({ id }) => id);
    if (open.length > 0) await this.ask("release", ...open);
    for (const deadline = Date.now() + 15_000; Date.now() < deadline; await pause(100)) {
      const { events = [] } = await this.ask<{ events: JournalEntry[] }>("log", "-n", "5000");
      if (events.findLast(({ type }) => type.startsWith("supervisor."))?.type !== "supervisor.started") return;
    }
  }
}
