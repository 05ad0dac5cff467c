import { listSome, shortId } from "../../base/words.js";
import type { CheckResult } from "../outcome.js";
import type { ReviewCheck } from "../task-parts/review-check.js";
import { describeIncoming } from "./conflict.js";

function namesWith(checks: CheckResult[], ...statuses: CheckResult["status"][]): string {
  return listSome(checks.filter(({ status }) => statuses.includes(status)).map(({ name }) => name));
}

const passedIn = (checks: CheckResult[]) => namesWith(checks, "passed", "flaky");
const failedIn = (checks: CheckResult[]) => namesWith(checks, "failed", "timed-out");

/** A few words, for a task's state and its history. */
export function describeReviewCheck({ result, checks, conflicts, target, tip = "", parents }: ReviewCheck): string {
  const where = conflicts ? "by itself" : `on ${shortId(tip)}`;
  const outcome = {
    pass: passedIn(checks) ? `passed ${passedIn(checks)} ${where}` : "not checked",
    fail: `failed ${failedIn(checks)} ${where}`,
    "target-red": `${failedIn(checks)} fails without it too`,
    "not-run": "its checks could not run",
  }[result];
  return conflicts ? `conflicts with ${describeIncoming({ target, parents })}; ${outcome}` : outcome;
}

function describeResult({ result, checks, conflicts, target, tip = "", parents, reason }: ReviewCheck): string {
  const stack = parents ? ` and the work of ${listSome(parents)}` : "";
  const subject = conflicts ? "By itself, it" : `Merged with ${target} (${shortId(tip)})${stack}, it`;
  switch (result) {
    case "pass":
      if (passedIn(checks)) return `${subject} passed ${passedIn(checks)}.`;
      return checks.length === 0
        ? "It was not checked: no checks are configured in ambit.toml, and none were detected."
        : "It was not checked: no check finished successfully.";
    case "fail":
      return `${subject} fails ${failedIn(checks)}.`;
    case "target-red":
      return `${subject} fails ${failedIn(checks)}, which already fails without it.`;
    case "not-run":
      return `It was not checked. ${reason}`;
  }
}

/** Whole sentences, for the person who reviews. */
export function explainReviewCheck(check: ReviewCheck, hasTargetMoved: boolean): string {
  const { conflicts, target, tip = "" } = check;
  return [
    ...(conflicts
      ? [`It conflicts with ${check.parents ? describeIncoming(check) : `${target} (${shortId(tip)})`}.`]
      : []),
    describeResult(check),
    ...(hasTargetMoved ? [`${target} has moved since.`] : []),
  ].join(" ");
}
