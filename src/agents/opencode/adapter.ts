import { mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readText, statOf } from "../../base/files.js";
import { agentState } from "../../context/agent-state.js";
import type { Adapter, Denial, TurnReader, TurnSpec, Usage } from "../adapter.js";
import { mcpTimeoutMs, promptWithSchema, scratchFile } from "../launch.js";
import { parseSettings } from "../settings/json-edit.js";
import { answerIn, denial, type Ending, endingOf, parseEvent, spoken, toolCall, totalUsage } from "../stream.js";
import { opencodePlugin } from "./plugin.js";
import { opencodeSettings } from "./settings.js";

interface Event {
  type: string;
  sessionID?: string;
  /** From Ambit's plugin. */
  limit?: { resetsAt: number; message: string };
  error?: { name: string; data?: { message?: string; statusCode?: number; responseHeaders?: Record<string, string> } };
  part?: {
    text?: string;
    tool?: string;
    state?: { input?: Record<string, unknown>; error?: string };
    reason?: string;
    cost?: number;
    tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
  };
}

interface Config {
  plugin?: unknown[];
  mcp?: object;
  agent?: object;
  experimental?: object;
}

const draftAgent = "ambit-draft";

function configFor(spec: TurnSpec): Config {
  const config: Config = parseSettings("OPENCODE_CONFIG_CONTENT", spec.env.OPENCODE_CONFIG_CONTENT ?? "");
  const server = { type: "local", command: [...spec.ambit, "mcp"], timeout: mcpTimeoutMs };
  config.mcp = { ...config.mcp, ambit: { ...server, enabled: spec.purpose === "work" } };
  // A headless run denies every permission request. Without this setting, the first denial would end the run.
  if (!spec.interactive) config.experimental = { ...config.experimental, continue_loop_on_deny: true };
  if (spec.purpose === "draft") {
    // These rules go on an OpenCode agent, because an agent's rules come after the user's and the last rule wins.
    const permission = {
      "*": "deny",
      read: { "*": "allow", "*.env": "deny", "*.env.*": "deny" },
      grep: "allow",
      glob: "allow",
    };
    return { ...config, agent: { ...config.agent, [draftAgent]: { mode: "primary", permission } } };
  }
  const plugin = scratchFile(spec, "ambit-guard.mjs", opencodePlugin(spec.ambit));
  return { ...config, plugin: [...(config.plugin ?? []), pathToFileURL(plugin).href] };
}

/** OpenCode always writes a project id into the main git folder. Returns a function that removes it, if it is new. */
function projectIdCleanUp(workspace: string): (() => void) | undefined {
  const link = /^gitdir: (.*)/.exec(readText(join(workspace, ".git")) ?? "")?.[1];
  const gitDir = resolve(workspace, link ?? ".git");
  const file = resolve(gitDir, readText(join(gitDir, "commondir"))?.trim() ?? ".", "opencode");
  return statOf(file) ? undefined : () => rmSync(file, { force: true });
}

const refusal = /^The user (rejected permission|has specified a rule)/;

function reader(spec: TurnSpec): TurnReader {
  const denials: Denial[] = [];
  const steps: Usage[] = [];
  let text: string | undefined;
  let reason: string | undefined;
  let error: string | undefined;
  let limit: Pick<Ending, "limited" | "resetsAt"> | undefined;
  let conversation: string | undefined;
  return {
    conversation: () => conversation,
    line(raw) {
      const { type, sessionID, part = {}, error: failed, limit: reached } = parseEvent<Event>(raw) ?? {};
      conversation ??= sessionID;
      if (reached) [error, limit] = [reached.message, { limited: true, resetsAt: reached.resetsAt }];
      if (failed) error ??= [failed.data?.statusCode, failed.data?.message ?? failed.name].filter(Boolean).join(" ");
      if (failed?.data?.statusCode === 429) {
        const seconds = Number(failed.data.responseHeaders?.["retry-after"]);
        limit = { limited: true, resetsAt: seconds > 0 ? Date.now() + seconds * 1000 : undefined };
      }
      if (type === "step_finish" && part.tokens) {
        const { input, output, reasoning, cache } = part.tokens;
        const outputTokens = output + reasoning;
        steps.push({ inputTokens: input + cache.write, cachedTokens: cache.read, outputTokens, costUsd: part.cost });
        reason = part.reason;
      }
      const refused = refusal.exec(part.state?.error ?? "")?.[1];
      if (refused) {
        const why = refused.startsWith("rejected") ? "it needs approval" : "a rule in OpenCode's settings forbids it";
        denials.push(denial(spec, part.tool, part.state?.input, why));
      }
      if (type === "tool_use") return toolCall(spec, part.tool, part.state?.input);
      if (type !== "text") return [];
      text = part.text;
      return spoken(text);
    },
    end: (exit, stderr) => ({
      ...endingOf(spec, exit, stderr, { error, ...limit, finished: reason === "stop", login: "opencode auth login" }),
      usage: totalUsage(steps),
      denials,
      answer: answerIn(spec, text),
    }),
  };
}

/**
 * A session always runs in the folder that is stored with it, even after `--fork`. Importing it again moves it. If that
 * does not work, OpenCode must not start, because the old folder may be another task's by now.
 */
function afterMove({ program, resume, hasMoved, scratch, workspace }: TurnSpec, argv: string[]): string[] {
  if (!resume || !hasMoved) return argv;
  const script = `{ "$1" export "$2" >"$3" && "$1" import "$3" >&2 && "$1" export "$2" >"$3"; } </dev/null &&
    head -n 30 "$3" | grep -qF "$4" && shift 4 && exec "$@"`;
  const moved = `"directory": ${JSON.stringify(workspace)}`;
  return ["/bin/sh", "-c", script, "sh", program, resume, join(scratch, "session.json"), moved, ...argv];
}

export const opencode: Adapter = {
  name: "opencode",
  npmPackage: "opencode-ai",
  apiKeyVariable: "ANTHROPIC_API_KEY",
  async launch(spec) {
    const { program, workspace } = spec;
    const args = [...(spec.resume ? [`--session=${spec.resume}`] : []), ...spec.args];
    // OpenCode creates these folders when it first starts, which it cannot do inside the sandbox.
    if (spec.sandboxed) for (const folder of agentState.opencode(spec.env)) mkdirSync(folder, { recursive: true });
    // OpenCode reads its working folder from PWD.
    const env = { ...spec.env, PWD: workspace, OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(spec)) };
    const cleanUp = projectIdCleanUp(workspace);
    if (spec.interactive) return { argv: afterMove(spec, [program, ...args, `--prompt=${spec.prompt}`]), env, cleanUp };
    const agent = spec.purpose === "draft" ? ["--agent", draftAgent] : [];
    // Without a title, OpenCode makes an extra model request to generate one.
    const title = ["--title", `Ambit ${spec.env.AMBIT_TASK ?? spec.purpose}`];
    const argv = [program, "run", "--format", "json", ...title, ...agent, ...args];
    return { argv: afterMove(spec, argv), env, input: promptWithSchema(spec), cleanUp };
  },
  // The plugin guards it, and the user's permissions stay as they are. To make it ask would replace the user's "deny".
  overAcp(spec) {
    const config = { ...configFor(spec), ...(spec.purpose === "draft" && { default_agent: draftAgent }) };
    const env = { ...spec.env, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) };
    return { env, cleanUp: projectIdCleanUp(spec.workspace) };
  },
  reader,
  stateFolders: agentState.opencode,
  settings: opencodeSettings,
};
