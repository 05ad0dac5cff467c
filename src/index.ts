import { connect } from "./api/connect.js";
import type { Ambit, AmbitOptions } from "./api/interface.js";

export type { Ambit, AmbitOptions, CallOptions } from "./api/interface.js";
export { UserError as AmbitError } from "./base/errors.js";
export type { CheckResult, Outcome, Progress, TaskOutcome, TaskSummary } from "./model/outcome.js";
export type { ClaimRequest, RunRequest } from "./model/requests.js";

/** Opens the git repository that a folder is in. Call `close` when done. */
export function openAmbit({ cwd }: AmbitOptions = {}): Promise<Ambit> {
  return connect({ cwd });
}
