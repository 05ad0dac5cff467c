import { execFile } from "node:child_process";
import type { HookDecision } from "../hooks/reply.js";
import { hookTimeoutMs } from "../settings/registration.js";
import { acpDialect, type FileChange } from "./dialect.js";
import type { Job } from "./job.js";

export type Action = { changes: FileChange[] } | { command: string };

/** Asks `ambit hook`, as a built-in agent's CLI does. */
export function askGuard(
  { ambit, workspace }: Job,
  session: string,
  action: Action,
  canListen: boolean,
): Promise<HookDecision> {
  const [program = "", ...args] = [...ambit, "hook", acpDialect.name];
  const payload = {
    hook_event_name: acpDialect.events.tool,
    session_id: session,
    // A subagent is given no messages, so they wait for the next turn.
    agent_id: canListen ? undefined : "between-replies",
    cwd: workspace,
    tool_name: "changes" in action ? "edit" : acpDialect.shellTool,
    tool_input: action,
  };
  return new Promise((resolve) => {
    const { stdin } = execFile(program, args, { timeout: hookTimeoutMs }, (error, stdout, stderr) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(stdout));
      } catch {
        resolve({ deny: stderr.trim() || "Ambit's write guard could not decide." });
      }
    });
    stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}
