// Tells a failure of an agent's service, which says nothing about the conflict, from a failed attempt to resolve it.

import { stripVTControlCharacters } from "node:util";
import type { AgentResult } from "../../agents/run.js";
import { accountLimit } from "../../agents/usage-limit.js";

export interface TurnFacts {
  result: Pick<AgentResult, "failure" | "timedOut" | "code" | "output">;
  /** A built-in agent's failure is read from its structured output. */
  isBuiltIn: boolean;
  /** Whether the agent changed a file, or marked one as resolved. */
  didWork: boolean;
  durationMs: number;
}

const temporaryFailure = 75;
const maxInstantMs = 10_000;
const closingLines = 3;

/** A project's own tests may print these too. */
const serviceFailure =
  /rate.?limit(ed|_?error|.(exceeded|reached))|too many requests|overloaded|API error|service unavailable|ECONNRE(FUSED|SET)/i;

/** Returns how the agent's service failed, as the rest of a sentence that starts with "The agent". */
export function outageOf({ result, isBuiltIn, didWork }: TurnFacts): string | undefined {
  const { failure, timedOut, code, output } = result;
  if (timedOut) return undefined;
  // A built-in agent exits with 0 whatever its model does, so any failure is one of its service.
  if (isBuiltIn || code === temporaryFailure) return failure;
  const lines = stripVTControlCharacters(output.slice(-2000)).trim().split("\n");
  const closing = lines.slice(-closingLines).join("\n");
  if (failure === undefined && (didWork || closing.includes("AMBIT-"))) return undefined;
  if (accountLimit.test(didWork ? (lines.at(-1) ?? "") : closing)) return "reached a usage limit";
  return !didWork && serviceFailure.test(closing) ? failure : undefined;
}

/** For a turn that failed at once and did nothing: a text that is the same for each turn that fails in the same way. */
export function instantFailureOf({ result, didWork, durationMs }: TurnFacts): string | undefined {
  if (result.failure === undefined || result.timedOut || didWork || durationMs > maxInstantMs) return undefined;
  // Times and request ids differ from one turn to the next.
  return `${result.code} ${result.output.slice(-2000).replace(/\w+/g, (word) => (/\d/.test(word) ? "#" : word))}`;
}
