import type { ErrorCode } from "./error-codes.js";
import { redact } from "./redact.js";

/** An error that the user can fix. It has a stable code, a message that states the problem, and hints on what to do next. */
export class UserError extends Error {
  readonly code: ErrorCode;
  readonly hints: string[];

  constructor(code: ErrorCode, message: string, hints: string[], options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    // The library exports this class, and its callers may leave the hints out.
    this.hints = hints ?? [];
  }
}

/** The failure of a program that Ambit ran. */
export class ProgramError extends Error {
  /** The program, or one of its children, was killed by a signal. */
  readonly killed: boolean;

  constructor(message: string, killed: boolean) {
    super(message);
    this.killed = killed;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these `errno` names. */
export function failedWith(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Whether the error is a `UserError`. If codes are given, it must also have one of them. */
export function hasCode(error: unknown, ...codes: ErrorCode[]): error is UserError {
  return error instanceof UserError && (codes.length === 0 || codes.includes(error.code));
}

/** Converts any error to a `UserError`, so that an outcome can report it. An unexpected one gets `retry` as its next step. */
export function toUserError(error: unknown, retry = "Run the command again."): UserError {
  if (error instanceof UserError) return error;
  const isKill = error instanceof ProgramError && error.killed;
  return new UserError("internal", redact(messageOf(error)), [
    `No work is lost. ${retry}`,
    isKill
      ? "A process was killed from outside Ambit. If that happens again, check whether the machine is out of memory."
      : "If it fails again, `ambit doctor` may show more, and AMBIT_DEBUG=1 shows where it happened.",
  ]);
}
