import { dirname, join, resolve } from "node:path";
import { dialects } from "../agents/dialects.js";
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

/**
 * Finds the repository of a hook call without running git. The agent's shell may have left it, so `cwd` is tried late.
 */
export function placeOf(call: HookCall): { cwd: string; stateDir: string } | undefined {
  const projects = dialects.map(({ projectVariable }) => projectVariable && process.env[projectVariable]);
  for (const cwd of [process.env.AMBIT_WORKSPACE, ...projects, call.cwd, process.cwd()]) {
    const commonDir = cwd && commonDirOf(cwd);
    if (commonDir) return { cwd, stateDir: join(commonDir, "ambit") };
  }
  return undefined;
}
