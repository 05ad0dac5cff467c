import { isAbsolute, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { isWithin, readText } from "../base/files.js";
import { redact } from "../base/redact.js";
import { describeExit, type Exit } from "../base/spawn.js";
import { shorten } from "../base/words.js";
import type { Denial, Said, TurnReport, TurnSpec, Usage } from "./adapter.js";
import { accountLimit, plausibleReset, resetTimeIn } from "./usage-limit.js";

export function parseEvent<Event>(raw: string): Event | undefined {
  try {
    return raw.startsWith("{") ? JSON.parse(raw) : undefined;
  } catch {
    return undefined; // A killed CLI leaves half a line.
  }
}

export function eventsIn<Event>(path: string): Event[] {
  return (readText(path) ?? "").split("\n").flatMap((raw) => parseEvent<Event>(raw) ?? []);
}

/** Returns nothing for a blank text. */
export function spoken(text: string | undefined, kind: Said["kind"] = "text"): Said[] {
  return text?.trim() ? [{ kind, text: redact(stripVTControlCharacters(text)) }] : [];
}

export function progressLine({ text }: Said): string {
  return shorten(text, 160);
}

const subjectKeys = ["file_path", "filePath", "notebook_path", "command", "pattern", "path", "dir_path", "url", "why"];

/** A tool's name and its main argument. */
export function toolCall({ workspace }: TurnSpec, tool = "", input: Record<string, unknown> = {}): Said[] {
  const subject = subjectKeys.map((key) => input[key]).find((value) => typeof value === "string") ?? "";
  const inside = isAbsolute(subject) && isWithin(workspace, subject);
  return spoken(`${tool} ${inside ? relative(workspace, subject) : subject}`, "tool");
}

export function denial(spec: TurnSpec, tool: string | undefined, input: object | undefined, reason = ""): Denial {
  return { call: toolCall(spec, tool, { ...input })[0]?.text.trim() ?? "a tool call", reason };
}

export function totalUsage(parts: Usage[]): Usage | undefined {
  const sum = (key: keyof Usage) => parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  const [inputTokens, cachedTokens, outputTokens] = [sum("inputTokens"), sum("cachedTokens"), sum("outputTokens")];
  if (inputTokens + cachedTokens + outputTokens === 0) return undefined;
  // A CLI that does not know a model's price reports 0.
  return { inputTokens, cachedTokens, outputTokens, ...(sum("costUsd") > 0 && { costUsd: sum("costUsd") }) };
}

/** Extracts a draft's JSON. Where the CLI does not enforce the schema, models add a code fence or text around it. */
export function answerIn({ answerSchema }: TurnSpec, text: string | undefined): string | undefined {
  if (!answerSchema || !text) return text || undefined;
  const fenced = [...text.matchAll(/^```(?:json)?\s*\n(.*?)^```/gms)].map((match) => match[1]?.trim() ?? "");
  const candidates = [...fenced.reverse(), text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)];
  return candidates.find((candidate) => parseEvent(candidate)) ?? text;
}

const loginError =
  /\b401\b|unauthori[sz]ed|not logged in|\/login|authenticat|auth method|api[ _-]?key|missing environment variable/i;

export interface Ending {
  /** The error that the CLI reported. */
  error?: string;
  /** True if the CLI reported that the account has reached a limit. */
  limited?: boolean;
  /** When that limit is reset, if the CLI gave that apart from the error's words. */
  resetsAt?: number;
  /** True if the CLI reported that the model had finished. */
  finished: boolean;
  /** How to log in. */
  login: string;
}

function errorSummary(stderr: string): string {
  const lines = stripVTControlCharacters(stderr)
    .split("\n")
    .filter((line) => line.trim() && !parseEvent(line) && !/^\s+at /.test(line));
  // A crash report starts with its cause, and the last lines are only details.
  const cause = lines.slice(-10).find((line) => /^(\w*[Ee]rror|E[A-Z]+):/.test(line));
  return cause ?? lines.slice(-3).join(" ");
}

function failureOf(spec: TurnSpec, exit: Exit, stderr: string, ending: Ending): string | undefined {
  if (exit.signal || (spec.interactive && exit.code !== 0)) return describeExit(exit);
  if (spec.interactive) return undefined;
  const { error, limited, finished, login } = ending;
  if (limited || accountLimit.test(error ?? ""))
    return `reached a usage limit${error ? `: ${shorten(error, 400)}` : ""}`;
  if (error === undefined && exit.code === 0) return finished ? undefined : "ended before its model had finished";
  const cause = shorten(error ?? errorSummary(stderr), 400);
  if (loginError.test(cause)) return `is not logged in, or its key was refused (${login}): ${cause}`;
  if (error !== undefined) return `stopped on an error: ${cause}`;
  return cause ? `${describeExit(exit)}: ${cause}` : describeExit(exit);
}

export function endingOf(
  spec: TurnSpec,
  exit: Exit,
  stderr: string,
  ending: Ending,
): Pick<TurnReport, "failure" | "resetsAt"> {
  const { error, limited, resetsAt } = ending;
  const isLimited = !exit.signal && (limited || accountLimit.test(error ?? ""));
  return {
    failure: failureOf(spec, exit, stderr, ending),
    resetsAt: isLimited ? (plausibleReset(resetsAt) ?? resetTimeIn(error)) : undefined,
  };
}
