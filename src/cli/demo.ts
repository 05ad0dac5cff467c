import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { join as shellJoin } from "shlex";
import { inheritedEnvironment } from "../base/environment.js";
import { statOf } from "../base/files.js";
import { pause } from "../base/timing.js";
import { Git } from "../git/git.js";
import { withScratchFolder } from "../git/objects.js";
import type { Success } from "../model/outcome.js";
import { demoFiles } from "./demo-project.js";
import { indent } from "./render.js";
import { colorsFor } from "./terminal.js";

interface Running {
  output(): string;
  exit: Promise<unknown[]>;
  end(): void;
}

/** Runs the real command in a scratch repository, and tells what it prints. */
class Stage {
  private readonly started: Running[] = [];
  private readonly out: NodeJS.WriteStream;
  private readonly signal: AbortSignal;
  private readonly repo: string;
  private readonly env: NodeJS.ProcessEnv;
  readonly cues: string;

  constructor(folder: string, out: NodeJS.WriteStream, signal: AbortSignal) {
    this.out = out;
    this.signal = signal;
    // Two folders deep, so that the look for stray writes around the project stays inside the scratch folder.
    this.repo = join(folder, "projects", "shop");
    this.cues = join(folder, "cues");
    const { AMBIT_TASK: _, ...inherited } = inheritedEnvironment();
    const PATH = [dirname(process.execPath), inherited.PATH].join(delimiter);
    const FORCE_COLOR = colorsFor(out).isColorSupported ? "1" : undefined;
    this.env = {
      ...inherited,
      PATH,
      FORCE_COLOR,
      AMBIT_HOME: join(folder, "ambit"),
      DEMO: this.cues,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  git(...args: string[]): Promise<string> {
    return new Git(this.repo).line(args, { env: this.env });
  }

  async build(): Promise<void> {
    mkdirSync(this.cues);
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

  say(text: string): void {
    this.out.write(`\n${colorsFor(this.out).bold(text)}\n`);
  }

  quote(text: string): void {
    this.out.write(`${indent(text.trimEnd())}\n`);
  }

  start(...args: string[]): Running {
    this.out.write(`${colorsFor(this.out).cyan(`$ ${shellJoin(["ambit", ...args])}`)}\n`);
    const child = spawn(process.execPath, [process.argv[1] as string, ...args], {
      cwd: this.repo,
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text) => (output += text));
    const running = {
      output: () => output.replace(/^.*…(\S\[22m)?\n/gm, ""),
      exit: once(child, "close"),
      end: () => void child.kill(),
    };
    this.started.push(running);
    return running;
  }

  async finish(running: Running, expected: number): Promise<string> {
    const [code] = await running.exit;
    this.signal.throwIfAborted();
    this.quote(running.output());
    if (code !== expected) throw new Error(`The demo expected exit ${expected} there, and got ${code}.`);
    return running.output();
  }

  async until(running: Running, cue: () => boolean): Promise<void> {
    let ended = false;
    void running.exit.then(() => (ended = true));
    while (!cue()) {
      if (ended) throw new Error(`A command of the demo ended early:\n${running.output()}`);
      await pause(25, this.signal);
    }
  }

  async clear(): Promise<void> {
    for (const running of this.started) running.end();
    await Promise.all(this.started.map(({ exit }) => exit));
  }
}

async function play(stage: Stage): Promise<void> {
  stage.say("1. A task claims src/billing, and its agent starts.");
  const retries = stage.start("run", "Add invoice retries", "-w", "src/billing/**", "--agent", "retries");
  await stage.until(retries, () => statOf(join(stage.cues, "started")) !== undefined);
  stage.quote(retries.output());

  stage.say("2. A second task wants a file in there. It is refused before any agent starts, and told why.");
  const docs = ["run", "Explain amounts", "-w", "src/billing/invoice.mjs", "-w", "docs", "--agent", "docs"];
  await stage.finish(stage.start(...docs), 10);

  stage.say("3. With --split it starts on what is free, and lands.");
  await stage.finish(stage.start(...docs, "--split"), 0);

  stage.say("4. A third task waits for the file.");
  const rounding = stage.start("run", "Round totals", "-w", "src/billing/invoice.mjs", "--agent", "rounding", "--wait");
  await stage.until(rounding, () => rounding.output().includes("is waiting"));
  await stage.finish(stage.start("status"), 0);

  stage.say("5. The first agent finishes. Its work is merged, checked and landed.");
  writeFileSync(join(stage.cues, "finish"), "");
  await stage.finish(retries, 0);
  stage.say("6. The waiting task starts by itself, on top of that work.");
  await stage.finish(rounding, 0);

  stage.say("7. An agent strays outside its scope. The task is held until a person answers.");
  const held = await stage.finish(
    stage.start("run", "Add first() to search", "-w", "src/search/**", "--agent", "search"),
    11,
  );
  await stage.finish(stage.start("trim", /t-\w{6}/.exec(held)?.[0] ?? ""), 0);

  stage.say("8. The branch has one checked commit for each task.");
  stage.quote(await stage.git("log", "--format=%h %s"));
}

export function playDemo(out: NodeJS.WriteStream, signal: AbortSignal): Promise<Success> {
  return withScratchFolder(async (folder) => {
    const stage = new Stage(realpathSync(folder), out, signal);
    try {
      await stage.build();
      await play(stage);
    } finally {
      await stage.clear();
    }
    out.write("\n");
    return {
      outcome: "ok",
      message: `That was the real command, with scripted agents. In your own repository:\nambit run "What to do" -w 'src/**' -- your-agent`,
    };
  });
}
