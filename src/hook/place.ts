import { dirname, join, resolve } from "node:path";
import type { HookCall } from "../agents/hooks/call.js";
import { readText, statOf } from "../base/files.js";

function commonDirOf(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  if (statOf(join(dotGit, "HEAD"))) return dotGit;
  const link = readText(dotGit)
    ?.replace(/^gitdir: /, "")
    .trimEnd();
  if (!link) return folder === dirname(folder) ? undefined : commonDirOf(dirname(folder));
  const gitDir = resolve(folder, link);
  return resolve(gitDir, readText(join(gitDir, "commondir"))?.trimEnd() ?? ".");
}

/** The repository that a hook call is about, found without git. An agent's shell may have wandered out of it. */
export function placeOf(call: HookCall): { cwd: string; stateDir: string } | undefined {
  const { AMBIT_WORKSPACE, CLAUDE_PROJECT_DIR, GEMINI_PROJECT_DIR } = process.env;
  for (const cwd of [AMBIT_WORKSPACE, CLAUDE_PROJECT_DIR, GEMINI_PROJECT_DIR, call.cwd, process.cwd()]) {
    const commonDir = cwd && commonDirOf(cwd);
    if (commonDir) return { cwd, stateDir: join(commonDir, "ambit") };
  }
  return undefined;
}

/** For a hook that was registered without the CLI's name. */
export function agentOf(named: string | undefined, payload: unknown): string {
  if (named) return named;
  const { hook_event_name: event, tool_name: tool } = (payload ?? {}) as Record<string, unknown>;
  if (/^(Before|After)/.test(String(event))) return "gemini";
  return tool === "apply_patch" ? "codex" : "claude";
}
