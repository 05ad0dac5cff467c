import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { UserError } from "../../base/errors.js";
import { shorten } from "../../base/words.js";
import type { TurnSpec } from "../adapter.js";
import { didNotAnswer } from "../installed/trial-errors.js";
import { parseEvent } from "../stream.js";

interface Hook {
  key: string;
  currentHash: string;
  source: string;
}

interface Reply {
  id?: number;
  result?: { data?: { hooks: Hook[] }[] };
  error?: { message: string };
}

type Invocation = Pick<TurnSpec, "program" | "workspace" | "env"> & { timeoutMs?: number };

function listHooks(invocation: Invocation, flags: string[], wantedSource: string): Promise<Hook[]> {
  const { program, workspace, env, timeoutMs = 60_000 } = invocation;
  // Plugins are disabled because none of Ambit's hooks come from one, and Codex would download them at start-up.
  const args = ["app-server", "--disable", "plugins", ...flags];
  const child = spawn(program, args, { cwd: workspace, env });
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let hooks: Hook[] = [];
  let errorOutput = "";
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => {
    errorOutput += chunk;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    const reply = parseEvent<Reply>(line);
    if (reply?.id === 1) {
      send({ method: "initialized" });
      send({ id: 2, method: "hooks/list", params: { cwds: [workspace] } });
    } else if (reply?.id === 2) {
      hooks = reply.result?.data?.[0]?.hooks.filter(({ source }) => source === wantedSource) ?? [];
      errorOutput = reply.error?.message ?? errorOutput;
      child.stdin.end();
    }
  });
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "ambit", version: "0" } } });
  return new Promise((resolve, reject) => {
    // Codex's launcher passes SIGTERM on to the program, but it could not pass on SIGKILL.
    const timer = setTimeout(() => {
      child.kill();
      setTimeout(() => child.kill("SIGKILL"), 3000).unref();
      for (const stream of child.stdio) stream?.destroy();
      if (hooks.length > 0) resolve(hooks);
      else reject(didNotAnswer("codex", timeoutMs));
    }, timeoutMs);
    child.once("error", reject).once("close", () => {
      clearTimeout(timer);
      if (hooks.length > 0) return resolve(hooks);
      const why = shorten(errorOutput, 400) || "it listed none";
      reject(
        new UserError("no-guard", `Codex did not accept the hooks of Ambit's write guard: ${why}`, [
          "Check that `codex` starts without Ambit, that it is up to date, and that your organisation allows hooks.",
        ]),
      );
    });
  });
}

/**
 * Returns the `hooks.state` setting that trusts the hooks in `flags` for one run. Codex skips an untrusted hook
 * silently. Its flag for bypassing trust is not used, because it would also run hooks that the user has not approved.
 */
export async function hookTrust(invocation: Invocation, flags: string[], source = "sessionFlags"): Promise<object> {
  const hooks = await listHooks(invocation, flags, source);
  return Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
}
