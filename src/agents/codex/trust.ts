import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { UserError } from "../../base/errors.js";
import { shorten } from "../../base/words.js";
import type { TurnSpec } from "../adapter.js";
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

type Place = Pick<TurnSpec, "program" | "workspace" | "env">;

function listHooks({ program, workspace, env }: Place, flags: string[], wanted: string): Promise<Hook[]> {
  // Plugins bring no hook of Ambit's, and would be fetched at start-up.
  const args = ["app-server", "--disable", "plugins", ...flags];
  const child = spawn(program, args, { cwd: workspace, env, timeout: 60_000 });
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let hooks: Hook[] = [];
  let complaint = "";
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => {
    complaint += chunk;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    const reply = parseEvent<Reply>(line);
    if (reply?.id === 1) {
      send({ method: "initialized" });
      send({ id: 2, method: "hooks/list", params: { cwds: [workspace] } });
    } else if (reply?.id === 2) {
      hooks = reply.result?.data?.[0]?.hooks.filter(({ source }) => source === wanted) ?? [];
      complaint = reply.error?.message ?? complaint;
      child.stdin.end();
    }
  });
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "ambit", version: "0" } } });
  return new Promise((resolve, reject) => {
    child.once("error", reject).once("close", () => {
      if (hooks.length > 0) return resolve(hooks);
      const why = shorten(complaint, 400) || "it listed none";
      reject(
        new UserError("no-guard", `Codex did not accept the hooks of Ambit's write guard: ${why}`, [
          "See that `codex` starts by itself, is up to date, and that no policy of your organisation forbids hooks.",
        ]),
      );
    });
  });
}

/**
 * The `hooks.state` that trusts the hooks in `flags`, for one run. Codex skips an untrusted hook in silence, and its
 * flag for bypassing trust would also run hooks that the user has not reviewed.
 */
export async function hookTrust(place: Place, flags: string[], source = "sessionFlags"): Promise<object> {
  const hooks = await listHooks(place, flags, source);
  return Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
}
