import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { statOf } from "../../base/files.js";
import type { AcpConfig } from "../../config/config.js";
import type { TurnAdapter, TurnLaunch, TurnSpec } from "../adapter.js";
import { homeOf, promptWithSchema } from "../launch.js";
import type { Job } from "./job.js";
import { acpReader } from "./reader.js";

/** How to start Ambit's client, which then starts the agent. */
export function clientLaunch(spec: TurnSpec, config: AcpConfig, purpose: Job["purpose"]): TurnLaunch {
  const { ambit, workspace, resume, env } = spec;
  const [node = "", script = ""] = ambit;
  const { startTimeoutMs, idleTimeoutMs } = config;
  const job: Job = {
    ...{ purpose, workspace, resume, ambit, startTimeoutMs, idleTimeoutMs },
    argv: [spec.program, ...spec.args],
    prompt: promptWithSchema(spec),
  };
  return { argv: [node, join(dirname(script), "acp.cjs")], env, input: JSON.stringify(job) };
}

/** The adapter of an agent that speaks the Agent Client Protocol. `known` is that of its program, if that is built in. */
export function acpAdapter(name: string, config: AcpConfig, known?: TurnAdapter): TurnAdapter {
  const stateFolders = (env: NodeJS.ProcessEnv) => [
    ...(known?.stateFolders(env) ?? []),
    ...config.state.map((path) => resolve(path.replace(/^~/, () => homeOf(env)))),
  ];
  return {
    name,
    isAcp: true,
    async launch(spec) {
      // An agent creates its folders when it first starts, which it cannot do inside the sandbox.
      const missing = spec.sandboxed ? stateFolders(spec.env).filter((path) => !statOf(path)) : [];
      for (const folder of missing.filter((path) => !path.endsWith(".json"))) mkdirSync(folder, { recursive: true });
      return { ...clientLaunch(spec, config, spec.purpose), ...known?.overAcp?.(spec) };
    },
    reader: acpReader,
    stateFolders,
  };
}
