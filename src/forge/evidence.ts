import { wasChecked } from "../model/describe/task.js";
import type { CheckResult } from "../model/outcome.js";
import { inlineCode } from "./markdown.js";

/** A Markdown list of every check and its result. A check that did not run is never shown as passed. */
export function evidenceList(checks: CheckResult[]): string {
  if (checks.length === 0) return "Not checked: no checks are configured, and none were detected.";
  const lines = checks.map((check) => {
    const { name, command, status, output } = check;
    const result = wasChecked([check])
      ? status === "flaky"
        ? "Passed on a second try"
        : "Passed"
      : status === "already-failing"
        ? "Already failing"
        : "Not run";
    return `- ${result}: ${inlineCode(name)} (${inlineCode(command.slice(0, 200))})${wasChecked([check]) ? "" : `: ${inlineCode(output.slice(0, 200))}`}`;
  });
  return lines.join("\n");
}
