import { explainReadOnly } from "../agents/read-only.js";
import { explainDisk } from "../base/disk.js";
import type { ErrorCode } from "../base/error-codes.js";
import { toUserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { Failure, Outcome } from "../model/outcome.js";

const exitCodes: Record<Outcome["outcome"], number> = {
  granted: 0,
  started: 0,
  proposed: 0,
  queued: 0,
  landed: 0,
  "in-review": 0,
  resolved: 0,
  unchanged: 0,
  ok: 0,
  error: 2,
  partial: 3,
  "not-granted": 10,
  "scope-violation": 11,
  "lease-lost": 12,
  "agent-failed": 13,
  conflict: 20,
  "check-failed": 22,
  "root-diverged": 23,
  "needs-person": 24,
};

/** The errors that do not exit with `exitCodes.error`. */
const errorExitCodes: Record<string, number> = { internal: 1, interrupted: 130 } satisfies {
  [Code in ErrorCode]?: number;
};

export function exitCodeOf(result: Outcome): number {
  return (result.outcome === "error" && errorExitCodes[result.error.code]) || exitCodes[result.outcome];
}

export function failureFrom(thrown: unknown): Failure {
  const error = toUserError(explainDisk(explainReadOnly(thrown)));
  const { code, hints } = error;
  const message = redact(error.message);
  return { outcome: "error", message, error: { code, message, hints } };
}
