import { reportVariable } from "./check.js";

/**
 * Many runners exit with 0 when they find no test. This command fails unless the runner's output has `summary`, an
 * extended regular expression.
 */
export function requiringTests(command: string, summary: string): string {
  const run = `out=$(${command} 2>&1); status=$?; printf '%s\\n' "$out"; [ $status -eq 0 ] || exit $status`;
  return `${run}; printf '%s\\n' "$out" | grep -Eq '${summary}' || ${noTests}`;
}

/** The same for a runner that writes a report. */
export function requiringReport(command: string): string {
  return `${command} || exit; grep -qs '<testcase' "${reportVariable}" || ${noTests}`;
}

const noTests = "{ echo 'No test ran.'; exit 1; }";
