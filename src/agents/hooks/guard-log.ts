// A CLI reports the write guard's denials like those of any other hook. This log is how a turn tells them apart.
import { appendFileSync } from "node:fs";
import { attempt } from "../../base/attempt.js";

/** Names the log of the current turn. It has the first line of each reason. */
export const guardLogVariable = "AMBIT_GUARD_LOG";

export function logGuardDenial(reason: string | undefined): void {
  const log = process.env[guardLogVariable];
  if (log && reason) attempt(() => appendFileSync(log, `${reason.trim().split("\n")[0]}\n`, { mode: 0o600 }));
}
