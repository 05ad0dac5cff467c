import { connect } from "./api/connect.js";
import type { Ambit, AmbitOptions } from "./api/interface.js";
import { UserError } from "./base/errors.js";

export type { Ambit, AmbitOptions, CallOptions } from "./api/interface.js";
export type { CheckResult, Outcome, Progress, TaskOutcome, TaskSummary } from "./model/outcome.js";
export type { ClaimRequest, RunRequest } from "./model/requests.js";

/** An error that the user can fix. `code` is stable, and a later version may add new codes. */
export interface AmbitError extends Error {
  readonly code: string;
  /** What to do next. */
  readonly hints: string[];
}

// This is the class that Ambit throws. Its public type takes any code, and not only an `ErrorCode`.
export const AmbitError = UserError as Omit<ErrorConstructor, "prototype"> & {
  new (code: string, message: string, hints?: string[]): AmbitError;
  prototype: AmbitError;
};

/** Opens the git repository that contains `cwd`. Call `close` when done. */
export function openAmbit({ cwd }: AmbitOptions = {}): Promise<Ambit> {
  return connect({ cwd });
}
