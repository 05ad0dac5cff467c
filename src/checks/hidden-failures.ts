import { stripVTControlCharacters } from "node:util";
import type { TestReport } from "./junit.js";

/**
 * Whether a run's output shows a failure that is missing from its report. Such a report must not excuse the run. Vitest
 * omits unhandled errors. Node omits a failure of the suite itself, such as in its `after` hook.
 */
export function hidesFailures(report: TestReport, output: string): boolean {
  const text = stripVTControlCharacters(output);
  if (/^Vitest caught \d+ unhandled error|^ +Errors +\d+ errors?$/m.test(text)) return true;
  const nodeList =
    text
      .split(/^✖ failing tests:$/m)
      .slice(1)
      .at(-1) ?? "";
  const listed = nodeList.match(/^✖ .*/gm)?.filter((line) => !/ms\) # /.test(line)) ?? [];
  return listed.length > report.failed.length;
}
