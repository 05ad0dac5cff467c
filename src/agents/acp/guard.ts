import { execFile } from "node:child_process";
import { acpDialect, type FileChange } from "./dialect.js";
import type { Job } from "./job.js";

export type Action = { changes: FileChange[] } | { command: string };

/** Asks `ambit hook`, as a built-in agent's CLI does. Returns why the action is denied, or undefined if it is allowed. */
export function whyDenied({ ambit, workspace }: Job, session: string, action: Action): Promise<string | undefined> {
  const [program = "", ...args] = [...ambit, "hook", acpDialect.name];
  const payload = {
    hook_event_name: acpDialect.events.tool,
    session_id: session,
    cwd: workspace,
    tool_name: "changes" in action ? "edit" : acpDialect.shellTool,
    tool_input: action,
  };
  return new Promise((resolve) => {
    const { stdin } = execFile(program, args, (error, stdout, stderr) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(stdout).deny);
      } catch {
        resolve(stderr.trim() || "Ambit's write guard could not decide.");
      }
    });
    stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}
