import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import type { ProcessId } from "../base/processes.js";
import { type RunResult, runLogged } from "../base/spawn.js";
import { withEnvironment } from "../workspace/environment.js";
import { type Project, taskFile } from "../workspace/project.js";
import type { Launch } from "./command.js";

export interface AgentRun {
  task: string;
  turn: number;
  workspace: string;
  base: string;
  prompt: string;
  beforeStart(process: ProcessId): Promise<void>;
}

export function turnLog(project: Project, task: string, turn: number): string {
  return taskFile(project, task, `turn-${turn}.log`);
}

/** The prompt may hold a secret, so its file lasts only as long as the turn. */
export function removePrompt(project: Project, task: string): void {
  rmSync(taskFile(project, task, "prompt.md"), { force: true });
}

export async function runAgent(project: Project, { argv, folder }: Launch, run: AgentRun): Promise<RunResult> {
  const { task, workspace, prompt } = run;
  const promptFile = taskFile(project, task, "prompt.md");
  mkdirSync(dirname(promptFile), { recursive: true });
  try {
    return await withEnvironment(project, workspace, run.base, (env) => {
      const path = env.PATH?.split(delimiter) ?? [];
      const PATH = (folder && !path.includes(folder) ? [...path, folder] : path).join(delimiter);
      return runLogged(argv, {
        cwd: workspace,
        env: { ...env, PATH, AMBIT_TASK: task, AMBIT_WORKSPACE: workspace, AMBIT_PROMPT_FILE: promptFile },
        input: prompt,
        log: turnLog(project, task, run.turn),
        signal: project.signal,
        async beforeStart(process) {
          await run.beforeStart(process);
          writeFileSync(promptFile, prompt, { mode: 0o600 });
        },
        onOutput: (text) => project.progress({ kind: "output", text, task }),
      });
    });
  } finally {
    removePrompt(project, task);
  }
}
