import { stripVTControlCharacters } from "node:util";
import type { TestReport } from "./junit.js";

/**
 * Whether a run's output shows a failure that its report leaves out, so that the report must not excuse the run.
 * Vitest leaves out unhandled errors. Node leaves out a suite's own failure, such as that of its `after` hook.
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
