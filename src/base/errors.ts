/** A fault that the user can put right: a stable code, the plain fact, and what to do next. */
export class UserError extends Error {
  readonly code: string;
  readonly hints: string[];

  constructor(code: string, message: string, hints: string[] = []) {
    super(message);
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

/** Whether this is a fault that the user can put right, and if codes are given, one of these. */
export function hasCode(error: unknown, ...codes: string[]): error is UserError {
  return error instanceof UserError && (codes.length === 0 || codes.includes(error.code));
}

/** Any error, as one that an outcome can carry. */
export function causeOf(error: unknown): UserError {
  return error instanceof UserError ? error : new UserError("internal", messageOf(error));
}
