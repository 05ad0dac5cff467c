import { explainDisk } from "../../../base/disk.js";
import { UserError } from "../../../base/errors.js";
import { redact } from "../../../base/redact.js";
import { GitError } from "../../../git/git.js";
import type { Finding } from "../../../model/outcome.js";

/** Gives the detail of one good finding, or its own findings. If it throws a `UserError` or git fails, that is a problem. */
export type Probe = () => Promise<string | Finding[]>;

export async function runProbe(name: string, probe: Probe): Promise<Finding[]> {
  try {
    const found = await probe();
    return typeof found === "string" ? [{ name, status: "ok", detail: found }] : found;
  } catch (thrown) {
    const error = explainDisk(thrown);
    if (error instanceof UserError) return [problem(name, [error.message, ...error.hints].join("\n"))];
    if (!(error instanceof GitError)) throw error;
    return [problem(name, `${redact(error.message)}\nFix what git reports. A task would fail at the same step.`)];
  }
}

export function warning(name: string, detail: string): Finding {
  return { name, status: "warning", detail };
}

export function problem(name: string, detail: string): Finding {
  return { name, status: "problem", detail };
}
