import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { listFolder, readText } from "../src/base/files.js";

export const cli = resolve("dist/ambit.cjs");

/** Prints a figure beside its limit. A miss is shown, and makes the benchmark exit 1. */
export function report(name: string, value: number, unit: string, limit?: number, detail = ""): void {
  const verdict = limit === undefined ? "" : `  (at most ${limit}: ${value <= limit ? "met" : "MISSED"})`;
  if (limit !== undefined && !(value <= limit)) process.exitCode = 1;
  console.log(`  ${name}: ${Number(value.toFixed(2))}${unit}${verdict}${detail && `  [${detail}]`}`);
}

export function reportAtLeast(name: string, value: number, unit: string, floor: number, detail: string): void {
  if (!(value >= floor)) process.exitCode = 1;
  report(name, value, `${unit}  (at least ${floor}: ${value >= floor ? "met" : "MISSED"})`, undefined, detail);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median time of each function. They alternate, so that load on the machine affects all of them equally. */
export async function sideBySide(rounds: number, ...works: (() => unknown)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) times[index]?.push(await timed(work));
  }
  return times.map(median);
}

/** The CPU time of all threads of these processes. Linux only. */
export function cpuMs(pids: number[]): number {
  const threads = pids.flatMap((pid) =>
    listFolder(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`),
  );
  return threads.reduce((sum, file) => sum + Number.parseInt(readText(file) ?? "0", 10) / 1e6, 0);
}

export function ms(...values: (number | undefined)[]): string {
  return values
    .map((value = Number.NaN) => `${value < 20 ? value.toFixed(2) : Math.round(value)} ms`)
    .join(" against ");
}

/** A repository in a scratch folder, with its own Ambit home and git config. */
export class Scratch {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "ambit-bench-")));
  readonly root = join(this.folder, "projects", "app");
  readonly env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    USER: "bench",
    AMBIT_HOME: join(this.folder, "ambit"),
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor(files: Iterable<[string, string]>) {
    writeFileSync(join(this.folder, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n");
    mkdirSync(this.root, { recursive: true });
    this.git("init", "-q", "-b", "main");
    const entries = [...files].map(
      ([path, text]) => `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
    );
    const input = `commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 5\nFirst\n${entries.join("")}`;
    execFileSync("git", ["fast-import", "--quiet"], { cwd: this.root, env: this.env, input });
    this.git("reset", "-q", "--hard");
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", maxBuffer: 2 ** 28 });
  }

  write(folder: string, path: string, text: string): void {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }

  /** Runs Node, and throws unless it exits as expected: a figure for a run that failed would mean nothing. */
  async node(args: string[], exits = [0], more: { env?: NodeJS.ProcessEnv; input?: string } = {}): Promise<string> {
    const child = spawn(process.execPath, args, { cwd: this.root, env: { ...this.env, ...more.env } });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) child[name].on("data", (chunk) => (output[name] += chunk));
    child.stdin.end(more.input);
    const [code] = await once(child, "close");
    if (!exits.includes(code)) throw new Error(`${args.join(" ")} exited ${code}:\n${output.stdout}${output.stderr}`);
    return output.stdout;
  }

  async ambit(args: string[], exits = [0]) {
    return JSON.parse(await this.node([cli, "--json", ...args], exits));
  }

  /** The peak resident memory of Ambit's own process, in MB. */
  async peakMb(args: string[], exits = [0]): Promise<number> {
    const [probe, result] = [join(this.folder, "probe.cjs"), join(this.folder, "cues", "peak")];
    mkdirSync(dirname(result), { recursive: true });
    // On Linux, maxRSS would start from that of the process which forked this one.
    writeFileSync(
      probe,
      `const fs = require("fs");
      const peak = () => process.platform === "linux" ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1] : process.resourceUsage().maxRSS;
      process.on("exit", () => fs.writeFileSync(${JSON.stringify(result)}, String(peak())));`,
    );
    await this.node(["--require", probe, cli, ...args], exits);
    return Number(readFileSync(result, "utf8")) / 1024;
  }

  async use(work: (scratch: Scratch) => Promise<void>): Promise<void> {
    try {
      await work(this);
    } finally {
      rmSync(this.folder, { recursive: true, force: true });
    }
  }
}

/** A tree of small source files, a hundred to a folder. */
export function* manyFiles(count: number): Generator<[string, string]> {
  for (let i = 0; i < count; i++) {
    yield [
      `pkg/${Math.floor(i / 2000)}/${Math.floor(i / 100)}/file${i}.js`,
      `export const value${i} = ${i};\n`.repeat(20),
    ];
  }
}
