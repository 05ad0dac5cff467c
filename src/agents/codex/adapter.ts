import { agentState } from "../../context/agent-state.js";
import type { Adapter, TurnReader, TurnSpec, Usage } from "../adapter.js";
import { callFolder } from "../call-folder.js";
import { scratchFile } from "../launch.js";
import { hookGroups } from "../settings/registration.js";
import { answerIn, endingOf, eventsIn, parseEvent, spoken, toolCall, totalUsage } from "../stream.js";
import { deniedCalls } from "./denials.js";
import { codexDialect } from "./dialect.js";
import { codexServer, codexSettings } from "./settings.js";
import { tomlValue } from "./toml-value.js";
import { hookTrust } from "./trust.js";

interface Tokens {
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
}

interface Event {
  type: string;
  thread_id?: string;
  message?: string;
  error?: { message: string };
  usage?: Tokens;
  item?: {
    type: string;
    text?: string;
    command?: string;
    changes?: { path: string; kind: string }[];
    tool?: string;
    arguments?: Record<string, unknown> | null;
  };
  payload?: { info?: { total_token_usage?: Tokens } };
}

function usageOf(tokens: Tokens | undefined): Usage | undefined {
  if (!tokens) return undefined;
  const { input_tokens: input, cached_input_tokens: cachedTokens, output_tokens: outputTokens } = tokens;
  return totalUsage([{ inputTokens: input - cachedTokens, cachedTokens, outputTokens }]);
}

/** Codex reports an API error as the raw response body. This extracts the message from it. */
function errorText(message: string | undefined): string | undefined {
  return parseEvent<Event>(message ?? "")?.error?.message ?? message;
}

const configFlag = (key: string, value: unknown) => ["-c", `${key}=${tomlValue(value)}`];

/** Uses `-c`, so that the user's arguments can override the mode. `-s` may be given only once. */
const sandboxFlag = ({ sandboxed }: TurnSpec, mode: string) =>
  configFlag("sandbox_mode", sandboxed ? "danger-full-access" : mode);

function draftFlags(spec: TurnSpec): string[] {
  return [
    ...sandboxFlag(spec, "read-only"),
    // Disable Ambit's MCP server, which the project's settings may have added.
    ...configFlag("mcp_servers.ambit", { command: "ambit", enabled: false, required: false }),
    ...(spec.answerSchema ? ["--output-schema", scratchFile(spec, "codex-schema.json", spec.answerSchema)] : []),
    "--ephemeral",
  ];
}

export function hookFlags(ambit: string[]): string[] {
  const groups = Object.entries(hookGroups(codexDialect, ambit));
  return ["--enable", "hooks", ...groups.flatMap(([event, group]) => configFlag(`hooks.${event}`, group))];
}

/** Codex runs commands in a login shell, whose profile may replace the PATH. It sets these again after that. */
const shellVariables = ["PATH", "AMBIT_TASK", "AMBIT_WORKSPACE", "AMBIT_SOCKET", "PORT"];

const sandboxAdvice =
  "Commands in your sandbox cannot listen on a port or reach the network, unless your settings allow that. " +
  "To run tests that do, use Ambit's MCP tool `check`, which runs the project's checks outside the sandbox.";

function promptOf({ prompt, purpose, sandboxed, resume }: TurnSpec): string {
  return purpose === "work" && !sandboxed && !resume ? `${prompt}\n${sandboxAdvice}\n` : prompt;
}

async function workFlags(spec: TurnSpec): Promise<string[]> {
  const { env, writable = [] } = spec;
  const hooks = hookFlags(spec.ambit);
  return [
    ...shellVariables.flatMap((name) =>
      env[name] ? configFlag(`shell_environment_policy.set.${name}`, env[name]) : [],
    ),
    ...sandboxFlag(spec, "workspace-write"),
    ...[...writable, ...(env.AMBIT_SOCKET ? [callFolder(env.AMBIT_SOCKET)] : [])].flatMap((folder) => [
      "--add-dir",
      folder,
    ]),
    // A resumed conversation would otherwise run in the folder in which it began.
    ...(spec.resume ? ["--cd", spec.workspace] : []),
    ...hooks,
    ...configFlag("hooks.state", await hookTrust(spec, hooks)),
    ...configFlag("mcp_servers.ambit", {
      ...codexServer(spec.ambit, Object.keys(spec.env)),
      enabled: true,
    }),
  ];
}

function reader(spec: TurnSpec): TurnReader {
  let last: Event | undefined;
  let text: string | undefined;
  let conversation: string | undefined;
  return {
    conversation: () => conversation,
    line(raw) {
      const event = parseEvent<Event>(raw);
      if (event?.type === "thread.started") conversation = event.thread_id;
      if (event?.type === "turn.completed" || event?.type === "turn.failed") last = event;
      if (event?.type === "error") return spoken(errorText(event.message));
      const item = event?.item;
      if (event?.type === "item.started" && item?.command) return spoken(item.command, "tool");
      if (event?.type === "item.started" && item?.tool) return toolCall(spec, item.tool, item.arguments ?? {});
      if (event?.type !== "item.completed") return [];
      if (item?.type !== "agent_message")
        return (item?.changes ?? []).flatMap(({ kind, path }) => toolCall(spec, kind, { path }));
      text = item.text;
      return spoken(text);
    },
    end: (exit, stderr) => ({
      ...endingOf(spec, exit, stderr, {
        error: errorText(last?.error?.message),
        finished: !!last,
        login: "codex login",
      }),
      usage: usageOf(last?.usage),
      denials: deniedCalls(stderr),
      answer: answerIn(spec, text),
    }),
  };
}

export const codex: Adapter = {
  name: "codex",
  npmPackage: "@openai/codex",
  apiKeyVariable: "CODEX_API_KEY",
  countsEarlierTurns: true,
  async launch(spec) {
    const { program, args, env } = spec;
    const prompt = promptOf(spec);
    const flags = spec.purpose === "draft" ? draftFlags(spec) : await workFlags(spec);
    const [resume, id] = spec.resume ? [["resume"], [spec.resume]] : [[], []];
    // Codex's shared daemon would run the session with the daemon's environment, not this turn's.
    if (spec.interactive)
      return { argv: [program, ...resume, "--no-daemon", ...flags, ...args, "--", ...id, prompt], env };
    const unattended = [...configFlag("approval_policy", "never"), "--disable", "unbounded_connection_retries"];
    const argv = [program, "exec", "--json", ...unattended, ...flags, ...args, ...resume, "--", ...id, "-"];
    // A project's own RUST_LOG would hide the lines that tell of denied calls.
    const logging = env.RUST_LOG ? { RUST_LOG: `${env.RUST_LOG},codex_core::tools::router=error` } : {};
    return { argv, env: { ...env, ...logging }, input: prompt };
  },
  reader,
  transcriptUsage: (path) =>
    usageOf(
      eventsIn<Event>(path)
        .map(({ payload }) => payload?.info?.total_token_usage)
        .findLast(Boolean),
    ),
  stateFolders: agentState.codex,
  settings: codexSettings,
};
