import { spawnSync } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import { attempt } from "../attempt.js";
import { inheritedEnvironment } from "../environment.js";
import { failedWith } from "../errors.js";

export interface Answer {
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs one of the system's programs. Gives no answer if it is missing, may not be started, is killed or hangs. */
export type Ask = (tool: string, args: string[]) => Answer | undefined;

/** An editor or a scheduler may start Ambit with a PATH that lacks these. */
const systemFolders = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/** The whole process waits for a tool. So one that hung is not asked again for this many times as long. */
const restFactor = 60;

export function toolRunner(timeoutMs = 4000): Ask {
  const restsUntil = new Map<string, number>();
  return (tool, args) => {
    if (Date.now() < (restsUntil.get(tool) ?? 0)) return undefined;
    const folders = [...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute), ...systemFolders];
    const result = attempt(() =>
      spawnSync(tool, args, {
        // Otherwise the tool would find itself standing in the caller's folder.
        cwd: "/",
        // Start times are stored and compared as text.
        env: { ...inheritedEnvironment(), PATH: folders.join(delimiter), LC_ALL: "C", TZ: "UTC" },
        encoding: "utf8",
        stdio: ["ignore", "pipe", "pipe"],
        timeout: timeoutMs,
        killSignal: "SIGKILL",
        maxBuffer: 2 ** 26,
      }),
    );
    if (failedWith(result?.error, "ETIMEDOUT")) restsUntil.set(tool, Date.now() + restFactor * timeoutMs);
    if (!result || result.error || typeof result.status !== "number") return undefined;
    return { status: result.status, stdout: result.stdout ?? "", stderr: result.stderr ?? "" };
  };
}
