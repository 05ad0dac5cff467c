import type { ErrorCode } from "./error-codes.js";

/** An error that the user can fix. It has a stable code, a message that states the problem, and hints on what to do next. */
export class UserError extends Error {
  readonly code: ErrorCode;
  readonly hints: string[];

  constructor(code: ErrorCode, message: string, hints: string[] = [], options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hints = hints;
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

/** Converts any error to a `UserError`, so that an outcome can report it. */
export function toUserError(error: unknown): UserError {
  return error instanceof UserError ? error : new UserError("internal", messageOf(error));
}
