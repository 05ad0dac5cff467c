import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";
import { agentState } from "../../context/agent-state.js";
import type { Adapter, Denial, TurnReader, TurnSpec, Usage } from "../adapter.js";
import { mcpCommand, scratchFile } from "../launch.js";
import { hookGroups } from "../settings/registration.js";
import { denial, endingOf, eventsIn, parseEvent, spoken, toolCall, totalUsage } from "../stream.js";
import { claudeDialect } from "./dialect.js";
import { claudeSettings } from "./settings.js";

interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  costUSD: number;
}

interface RateLimit {
  status: string;
  /** In seconds since 1970. */
  resetsAt?: number;
}

interface Block {
  type: string;
  text?: string;
  name?: string;
  input?: Record<string, unknown>;
  tool_use_id?: string;
  is_error?: boolean;
  content?: unknown;
}

interface Event {
  type: string;
  subtype?: string;
  session_id?: string;
  message?: { content?: Block[] | string };
  /** On an `assistant` event that only reports a failed request. */
  error?: string;
  parent_tool_use_id?: string | null;
  api_error_status?: number | null;
  api_error_params?: { rate_limit_info?: RateLimit };
  rate_limit_info?: RateLimit;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  permission_denials?: { tool_name: string; tool_use_id: string; tool_input?: object }[];
  /** All that runs in the background now. */
  tasks?: { task_type: string; description: string }[];
  queued_turn_count?: number;
  modelUsage?: Record<string, ModelUsage>;
}

/** Adds up `modelUsage`, because the event's `usage` field leaves out subagents. */
function usageOf(event: Event | undefined): Usage | undefined {
  return totalUsage(
    Object.values(event?.modelUsage ?? {}).map((model) => ({
      inputTokens: model.inputTokens + model.cacheCreationInputTokens,
      cachedTokens: model.cacheReadInputTokens,
      outputTokens: model.outputTokens,
      costUsd: model.costUSD,
    })),
  );
}

function draftFlags({ answerSchema }: TurnSpec): string[] {
  return [
    ...["--tools", "Read,Grep,Glob", "--strict-mcp-config", "--no-session-persistence"],
    ...(answerSchema ? ["--json-schema", JSON.stringify(answerSchema)] : []),
    ...["--permission-mode", "dontAsk"],
  ];
}

function workFlags(spec: TurnSpec): string[] {
  const settings = {
    // A project that sets this to true would otherwise turn the write guard off silently.
    disableAllHooks: false,
    hooks: hookGroups(claudeDialect, spec.ambit),
    ...(spec.sandboxed && { sandbox: { enabled: false } }),
  };
  return [
    ...["--settings", scratchFile(spec, "claude-settings.json", settings)],
    ...["--mcp-config", scratchFile(spec, "claude-mcp.json", { mcpServers: { ambit: mcpCommand(spec.ambit) } })],
    // In a headless run nobody can approve a command, so all commands are allowed.
    ...["--allowedTools", "mcp__ambit", ...(spec.interactive ? [] : ["Bash"])],
    ...["--permission-mode", "acceptEdits"],
    ...(spec.resume ? [`--resume=${spec.resume}`] : []),
  ];
}

/** Claude Code tells the model that it will be woken when a background command ends. Ambit does not wait for that. */
const backgroundAdvice =
  "Your turn ends with your final reply, and commands that still run in the background are then stopped. " +
  "If you need the result of one, wait for it before you reply.";

function blocksOf(event: Event): Block[] {
  return Array.isArray(event.message?.content) ? event.message.content : [];
}

/** A result lists the denied calls, and the reasons are in the tool results that came before it. */
function denialReader(spec: TurnSpec) {
  const errors = new Map<string | undefined, string>();
  const denials = new Map<string, Denial>();
  return {
    all: () => [...denials.values()],
    read(event: Event) {
      for (const { is_error, tool_use_id, content } of blocksOf(event)) {
        const text = Array.isArray(content) ? content.map((part) => part.text).join("\n") : String(content);
        if (is_error) errors.set(tool_use_id, text.replace(/<\/?tool_use_error>/g, ""));
      }
      for (const { tool_name, tool_use_id, tool_input } of event.permission_denials ?? [])
        denials.set(tool_use_id, denial(spec, tool_name, tool_input, errors.get(tool_use_id)));
    },
  };
}

/** Claude Code wakes the model when something in the background ends. A subagent will end, but a server will not. */
function backgroundReader() {
  let tasks: NonNullable<Event["tasks"]> = [];
  let isIdle = false;
  return {
    commands: () =>
      isIdle && tasks.every(({ task_type }) => /^(local_bash|monitor)/.test(task_type))
        ? tasks.map(({ description }) => shorten(redact(description), 80))
        : [],
    read({ type, subtype, tasks: now, queued_turn_count }: Event) {
      if (subtype === "background_tasks_changed") [tasks, isIdle] = [now ?? [], false];
      if (type === "result") isIdle = !queued_turn_count;
      else if (type === "assistant" || subtype === "init") isIdle = false;
    },
  };
}

function reader(spec: TurnSpec): TurnReader {
  const [denials, background] = [denialReader(spec), backgroundReader()];
  let result: Event | undefined;
  let lastError: string | undefined;
  let resetsAt: number | undefined;
  let conversation: string | undefined;
  return {
    conversation: () => conversation,
    lingersFor: background.commands,
    line(raw) {
      const event = parseEvent<Event>(raw);
      if (event) for (const part of [denials, background]) part.read(event);
      if (event?.subtype === "init") conversation = event.session_id;
      const limit = event?.rate_limit_info ?? event?.api_error_params?.rate_limit_info;
      if (limit) resetsAt = limit.status === "rejected" && limit.resetsAt ? limit.resetsAt * 1000 : undefined;
      if (event?.type === "result") result = event;
      if (event?.subtype === "api_retry") return spoken("The API did not answer. Trying again.");
      if (event?.type !== "assistant") return [];
      if (!event.parent_tool_use_id) lastError = event.error;
      return blocksOf(event).flatMap((block) =>
        block.type === "tool_use" ? toolCall(spec, block.name, block.input) : spoken(block.text),
      );
    },
    end(exit, stderr) {
      // After an API error, `subtype` still says "success".
      const limited = lastError === "rate_limit" || lastError === "billing_error" || result?.api_error_status === 429;
      const error =
        result?.is_error || limited ? result?.result || result?.errors?.join(" ") || result?.subtype : undefined;
      return {
        ...endingOf(spec, exit, stderr, { error, limited, resetsAt, finished: !!result, login: "claude auth login" }),
        usage: usageOf(result),
        denials: denials.all(),
        answer: result?.structured_output
          ? JSON.stringify(result.structured_output)
          : error
            ? undefined
            : result?.result,
      };
    },
  };
}

export const claude: Adapter = {
  name: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  apiKeyVariable: "ANTHROPIC_API_KEY",
  countsEarlierTurns: true,
  async launch(spec) {
    const { program, args, prompt, env } = spec;
    const flags = spec.purpose === "draft" ? draftFlags(spec) : workFlags(spec);
    if (spec.interactive) return { argv: [program, ...flags, ...args, "--", prompt], env };
    return {
      argv: [program, "-p", "--output-format", "stream-json", "--verbose", ...flags, ...args],
      env,
      input: spec.purpose === "work" && !spec.resume ? `${prompt}\n${backgroundAdvice}\n` : prompt,
    };
  },
  reader,
  transcriptUsage: (path) => usageOf(eventsIn<Event>(path).findLast(({ type }) => type === "cost-state")),
  stateFolders: agentState.claude,
  settings: claudeSettings,
};
