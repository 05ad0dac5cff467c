// The ways in which CI gives no verdict. None of them is a task's fault.

import { formatDuration } from "../../base/duration.js";
import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Status } from "../../forge/ci.js";
import { oneLine } from "../../forge/quote.js";
import type { Check } from "../check.js";
import { stagingPrefix } from "./staging.js";
import { describeStatus, namesOf, type Reading } from "./verdict.js";

export function describeWait({ pending, missing }: Extract<Reading, { kind: "waiting" }>): string {
  return [
    pending.length > 0 && `${namesOf(pending)} has not ended`,
    missing.length > 0 && `no status ${listSome(missing.map((name) => `"${oneLine(name)}"`))} has come`,
  ]
    .filter(Boolean)
    .join(", and ");
}

export function timedOut(
  check: Check,
  where: string,
  waitedMs: number,
  reading: Extract<Reading, { kind: "waiting" }>,
  seen: Status[],
): UserError {
  const hints = reading.pending.slice(0, 3).map((status) => `See whether a runner has taken ${describeStatus(status)}`);
  if (reading.pending.length > 0)
    hints.push(`If CI needs longer, raise the \`timeout\` of ${check.name} in ambit.toml.`);
  if (reading.missing.length > 0 && seen.length > 0)
    hints.push(`The commit has ${namesOf(seen)}. Check the names that ${check.name} waits for.`);
  if (reading.missing.length > 0)
    hints.push(
      `The workflow must run on a push to "${stagingPrefix}/**", with no filter on paths, and no commit may say [skip ci].`,
    );
  return new UserError(
    "ci-timed-out",
    `The check ${check.name} timed out after ${formatDuration(waitedMs)}: on ${where}, ${describeWait(reading)}. No task is at fault.`,
    hints,
  );
}

export function noVerdict(check: Check, where: string, statuses: Status[]): UserError {
  return new UserError(
    "ci-no-verdict",
    `The check ${check.name} neither passed nor failed on ${where}: ${listSome(statuses.map(describeStatus), 3)}. No task is at fault.`,
    [
      `Each job that ${check.name} waits for must run on a push to "${stagingPrefix}/**", and no other run may cancel it.`,
    ],
  );
}
