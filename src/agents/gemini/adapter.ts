import { agentState } from "../../context/agent-state.js";
import type { Adapter, Denial, TurnLaunch, TurnReader, TurnSpec } from "../adapter.js";
import { promptWithSchema } from "../launch.js";
import { hookGroups } from "../settings/registration.js";
import { answerIn, denial, endingOf, parseEvent, spoken, toolCall, totalUsage } from "../stream.js";
import { geminiDialect } from "./dialect.js";
import { conversationFile, turnHome } from "./home.js";
import { geminiServer, geminiSettings } from "./settings.js";
import { isDistrusted } from "./trust.js";

interface Event {
  type: string;
  session_id?: string;
  role?: string;
  content?: string;
  tool_name?: string;
  tool_id?: string;
  parameters?: Record<string, unknown>;
  status?: string;
  severity?: string;
  message?: string;
  error?: { type?: string; message: string };
  stats?: { input_tokens: number; cached: number; output_tokens: number };
}

function settingsFor({ purpose, ambit, env, sandboxed }: TurnSpec): object {
  const security = sandboxed ? { toolSandboxing: false } : {};
  // List the read-only tools instead of using plan mode, because a model can leave plan mode and then write.
  if (purpose === "draft") return { security, tools: { core: ["read_file", "list_directory", "glob", "grep_search"] } };
  // Gemini may strip the environment of hooks and servers, as it does in GitHub Actions.
  const allowed = Object.keys(env).filter((name) => name.startsWith("AMBIT_"));
  return {
    security: { ...security, environmentVariableRedaction: { allowed } },
    hooksConfig: { enabled: true },
    hooks: hookGroups(geminiDialect, ambit),
    mcpServers: { ambit: geminiServer(ambit) },
  };
}

/** Gemini refuses a mode that is given twice, so the user's choice replaces Ambit's. */
function modeFlags({ purpose, interactive, args }: TurnSpec): string[] {
  if (purpose === "draft") return ["--allowed-mcp-server-names", "none", "--approval-mode", "default"];
  if (args.some((arg) => /^(-y$|--yolo$|--approval-mode)/.test(arg))) return [];
  return ["--approval-mode", interactive ? "auto_edit" : "yolo"];
}

/** Gemini resumes only the conversations of its working folder. One of another folder is imported as a copy. */
function resumeFlags({ resume, hasMoved, env }: TurnSpec): string[] {
  if (!resume) return [];
  const file = hasMoved && conversationFile(env, resume);
  return [file ? `--session-file=${file}` : `--resume=${resume}`];
}

/** Gemini reports a path that it protects, such as `.env`, as a wrong parameter. */
function isDenial({ type, error }: Event): boolean {
  if (type !== "tool_result" || !error) return false;
  return error.type === "policy_violation" || /^Path not in workspace|requires user confirmation/.test(error.message);
}

function reader(spec: TurnSpec): TurnReader {
  const calls = new Map<string | undefined, Denial>();
  const denials: Denial[] = [];
  let result: Event | undefined;
  let lastError: string | undefined;
  let text: string | undefined;
  let conversation: string | undefined;
  // A message arrives in pieces. It is complete when an event of another type arrives.
  const pieces: string[] = [];
  const flush = () => {
    if (pieces.length === 0) return [];
    text = pieces.splice(0).join("");
    return spoken(text);
  };
  return {
    conversation: () => conversation,
    line(raw) {
      const event = parseEvent<Event>(raw);
      if (event?.type === "init") conversation = event.session_id;
      if (event?.type === "tool_use") calls.set(event.tool_id, denial(spec, event.tool_name, event.parameters));
      if (event && isDenial(event))
        denials.push({ call: calls.get(event.tool_id)?.call ?? "a tool call", reason: event.error?.message ?? "" });
      if (event?.type === "message" && event.role === "assistant") pieces.push(event.content ?? "");
      if (event?.type === "error") {
        if (event.severity === "error") lastError = event.message;
        return [...flush(), ...spoken(event.message)];
      }
      if (event?.type === "result") {
        result = event;
        return flush();
      }
      return event?.type === "tool_use" ? [...flush(), ...toolCall(spec, event.tool_name, event.parameters)] : [];
    },
    rest: flush,
    end(exit, stderr) {
      const error = result?.error?.message ?? lastError;
      const { input_tokens = 0, cached = 0, output_tokens = 0 } = result?.stats ?? {};
      const relevantStderr = stderr.replace(/^(YOLO mode|Warning:|Ripgrep is not).*$/gm, "");
      const limited = /exceeded your current quota|exhausted your daily quota|RESOURCE_EXHAUSTED/i.test(error ?? "");
      const login = "run gemini and use /auth";
      return {
        ...endingOf(spec, exit, relevantStderr, { error, limited, finished: result?.status === "success", login }),
        usage: totalUsage([{ inputTokens: input_tokens - cached, cachedTokens: cached, outputTokens: output_tokens }]),
        denials,
        answer: answerIn(spec, text),
      };
    },
  };
}

export function launchWith(spec: TurnSpec, moreSettings: object = {}): TurnLaunch {
  const env = {
    ...spec.env,
    GEMINI_CLI_HOME: turnHome(spec, { ...settingsFor(spec), ...moreSettings }),
    // In an untrusted folder, Gemini runs no hooks and refuses to run headless.
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    ...(spec.sandboxed && { GEMINI_SANDBOX: "false" }),
  };
  const argv = [spec.program, ...modeFlags(spec), ...resumeFlags(spec), ...spec.args];
  if (spec.interactive) return { argv: [...argv, `--prompt-interactive=${spec.prompt}`], env };
  return { argv: [...argv, "-o", "stream-json"], env, input: promptWithSchema(spec) };
}

export const gemini: Adapter = {
  name: "gemini",
  npmPackage: "@google/gemini-cli",
  apiKeyVariable: "GEMINI_API_KEY",
  launch: async (spec) => launchWith(spec),
  // In an untrusted folder, Gemini starts no MCP server.
  overAcp: (spec) => ({ env: isDistrusted(spec) ? spec.env : { GEMINI_CLI_TRUST_WORKSPACE: "true", ...spec.env } }),
  reader,
  stateFolders: agentState.gemini,
  settings: geminiSettings,
};
