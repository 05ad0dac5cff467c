import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { formatDuration } from "../base/duration.js";
import { type ProcessId, terminateGroup, terminateMarked } from "../base/processes.js";
import { redact } from "../base/redact.js";
import { type RunOptions, type RunResult, runLogged } from "../base/spawn.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { taskFile } from "../context/repo.js";
import { withScratchFolder } from "../git/objects.js";
import type { Agent } from "../model/task.js";
import { withEnvironment } from "../workspace/environment.js";
import type { TurnLaunch, TurnReader, TurnReport, TurnSpec } from "./adapter.js";
import type { Launch } from "./command.js";
import { commandReader } from "./command-output.js";
import { describeDenials } from "./denials.js";
import { guardLogVariable } from "./hooks/guard-log.js";
import { withLocalFiles } from "./installed/local-files.js";
import { builtInName, tellLogin } from "./installed/login.js";
import { sandboxCommand } from "./sandbox.js";
import { progressLine } from "./stream.js";

export interface AgentRun {
  agent: Agent;
  task: string;
  log: string;
  workspace: string;
  base: string;
  prompt: string;
  /** The CLI's id of the conversation to continue. */
  resume?: string;
  /** True if that conversation was last in another folder. */
  hasMoved?: boolean;
  /** Called as soon as the CLI has named its conversation. */
  onConversation?(id: string): void;
  /** If set, the turn is read-only, and must answer with JSON of this schema. */
  answerSchema?: object;
  /** For a resolver: the environment that restricts its git commands, and the folder in which those are logged. */
  restrictions?: { environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv; writable: string };
  /** For a task's agent: adds what keeps its git from changing the refs that all worktrees share. */
  guardRefs?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  beforeStart(process: ProcessId): Promise<void>;
}

export type AgentResult = RunResult &
  TurnReport & {
    /** The tool calls that the CLI denied, apart from those that the write guard did. */
    denied?: string[];
  };

/** How long a CLI may stay open for its background commands after the final result. */
const lingerMs = 2000;

const dist = dirname(fileURLToPath(import.meta.url));

/** The argv that starts this same installation of Ambit. */
export const ambitCommand = [process.execPath, join(dist, "ambit.cjs")];

export function turnLog(repo: Repo, task: string, turn: number): string {
  return taskFile(repo, task, `turn-${turn}.log`);
}

/** Deletes the prompt file. It may contain a secret, so it must not outlive the turn. */
export function removePrompt(repo: Repo, task: string): void {
  rmSync(taskFile(repo, task, "prompt.md"), { force: true });
}

/**
 * Passes a CLI's output to its adapter line by line, and shows the progress lines that the adapter returns. Calls `stop`
 * if the CLI stays open after its final result.
 */
function outputReader(
  reader: TurnReader,
  show: (text: string) => void,
  stop: () => void,
  onConversation?: (id: string) => void,
) {
  let lingering: NodeJS.Timeout | undefined;
  let stoppedWith: string[] | undefined;
  const watchLingering = () => {
    const commands = reader.lingersFor?.() ?? [];
    if (commands.length === 0) lingering = void clearTimeout(lingering);
    else
      lingering ??= setTimeout(() => {
        stoppedWith = commands;
        stop();
      }, lingerMs).unref();
  };
  let conversation: string | undefined;
  let [partial, stderr] = ["", ""];
  const readLine = (line: string) => {
    for (const said of reader.line(line)) show(`${progressLine(said)}\n`);
    if (conversation) return;
    conversation = reader.conversation();
    if (conversation) onConversation?.(conversation);
  };
  return {
    onRaw(stream: "stdout" | "stderr", chunk: string) {
      if (stream === "stderr") stderr = (stderr + chunk).slice(-100_000);
      else {
        const lines = (partial + chunk).split("\n");
        partial = lines.pop() ?? "";
        lines.forEach(readLine);
        watchLingering();
      }
    },
    end(given: RunResult): RunResult & TurnReport {
      clearTimeout(lingering);
      readLine(partial);
      const result = stoppedWith
        ? { ...given, code: 0, signal: null, leftovers: [...stoppedWith, ...given.leftovers] }
        : given;
      const end = reader.end(result, stderr);
      return { ...result, ...end, failure: end.failure && redact(end.failure) };
    },
  };
}

async function start(
  ctx: Context<"repo" | "caller" | "output" | "signal">,
  launch: Launch,
  run: AgentRun,
  env: NodeJS.ProcessEnv,
  scratch: string,
): Promise<AgentResult> {
  const { agent, task, workspace, prompt, answerSchema } = run;
  const { adapter } = launch;
  const [program = "", ...args] = launch.argv;
  const interactive = Boolean(agent.interactive) && !answerSchema;
  const sandboxed = Boolean(agent.sandbox);
  const extraWritable = run.restrictions ? [run.restrictions.writable] : [];
  const socket = join(scratch, "socket");
  // The agent cannot write the store from a sandbox, and does not have the password of a team's store. In those cases
  // its `ambit` commands go through a socket to this process.
  const isBridged = sandboxed || ctx.repo.team !== undefined;
  const guardLog = join(scratch, "guard.log");
  const spec: TurnSpec = {
    ...{ prompt, args, program, workspace, scratch, answerSchema, interactive, sandboxed },
    resume: run.resume,
    hasMoved: run.hasMoved,
    purpose: answerSchema ? "draft" : "work",
    env: { ...env, ...(adapter && { [guardLogVariable]: guardLog }), ...(isBridged && { AMBIT_SOCKET: socket }) },
    ambit: ambitCommand,
    writable: [ctx.repo.stateDir, join(ctx.repo.location.commonDir, "objects"), ...extraWritable],
  };
  const started: TurnLaunch = (await adapter?.launch(spec)) ?? { argv: launch.argv, env: spec.env, input: prompt };
  const show = (text: string) => ctx.output.progress({ kind: "output", text, task });
  let leader: ProcessId | undefined;
  const stop = () => void (leader && terminateGroup(leader));
  const reading = adapter ? outputReader(adapter.reader(spec), show, stop, run.onConversation) : commandReader();
  const output: Partial<RunOptions> = interactive
    ? { terminal: true }
    : { onRaw: reading.onRaw, ...(!adapter && { onOutput: show }) };

  let { argv } = started;
  if (sandboxed) {
    const tmp = join(scratch, "tmp");
    mkdirSync(tmp);
    argv = sandboxCommand(argv, {
      writable: [
        ...(answerSchema ? [] : [workspace]),
        scratch,
        ...extraWritable,
        ...(adapter?.stateFolders(env) ?? []),
      ],
      tmp,
      cwd: workspace,
    });
  }
  const stopServing = isBridged
    ? await ctx.caller.serveAgent(socket, task, workspace, sandboxed || run.restrictions !== undefined)
    : undefined;
  try {
    const result = await runLogged(argv, {
      ...output,
      cwd: workspace,
      env: started.env,
      input: started.input,
      log: run.log,
      timeoutMs: agent.timeoutMs,
      signal: ctx.signal,
      beforeStart(process) {
        leader = process;
        return run.beforeStart(process);
      },
    });
    // A CLI gives each command a process group of its own, so what one leaves running is not in the CLI's group.
    if (adapter) result.leftovers.push(...(await terminateMarked(workspace, `${guardLogVariable}=${guardLog}`)));
    const report: TurnReport = reading.end(result);
    return {
      ...result,
      ...report,
      denied: describeDenials(report.denials, guardLog),
      ...(result.timedOut && { failure: `timed out after ${formatDuration(agent.timeoutMs ?? 0)}` }),
    };
  } finally {
    started.cleanUp?.();
    await stopServing?.();
  }
}

export async function runAgent(
  ctx: Context<"repo" | "caller" | "output" | "signal">,
  launch: Launch,
  run: AgentRun,
): Promise<AgentResult> {
  const { task, workspace, prompt } = run;
  const promptFile = run.answerSchema ? undefined : taskFile(ctx.repo, task, "prompt.md");
  const beforeStart = async (process: ProcessId) => {
    await run.beforeStart(process);
    if (promptFile) writeFileSync(promptFile, prompt, { mode: 0o600 });
  };
  try {
    return await withEnvironment(ctx.repo, workspace, run.base, (inherited) => {
      // The last folder provides `ambit` itself, which is not on the PATH when Ambit runs through npx or as a library.
      const PATH = [
        ...new Set([...(inherited.PATH?.split(delimiter) ?? []), launch.folder ?? [], join(dist, "bin")].flat()),
      ].join(delimiter);
      const env = {
        ...inherited,
        PATH,
        AMBIT_TASK: task,
        AMBIT_WORKSPACE: workspace,
        ...(promptFile && { AMBIT_PROMPT_FILE: promptFile }),
      };
      const restricted = run.restrictions?.environment(env) ?? run.guardRefs?.(env) ?? env;
      return withLocalFiles(builtInName(launch) ?? "", ctx.repo.checkout, workspace, () => {
        // A terminal UI shows its login itself, and may choose another one.
        if (!run.agent.interactive || run.answerSchema) tellLogin(ctx, launch, workspace);
        return withScratchFolder((scratch) => start(ctx, launch, { ...run, beforeStart }, restricted, scratch));
      });
    });
  } finally {
    removePrompt(ctx.repo, task);
  }
}
