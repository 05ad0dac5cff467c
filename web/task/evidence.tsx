import type { CheckRun, TaskDetail } from "../../src/api/page-types.js";
import { clock } from "../format.js";
import { Panel } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";

function describeRun({ at, purpose, checks }: CheckRun): string {
  const failed = checks.filter(({ status }) => status === "failed" || status === "timed-out").map(({ name }) => name);
  const verdict = failed.length > 0 ? `: ${failed.join(", ")} failed` : "";
  return `${clock(at)}, ${purpose === "review" ? "for a review" : "to land"}${verdict}`;
}

/** The checks of each of the task's proposals, newest first. */
export function Evidence({ detail: { checkRuns = [], checks } }: { detail: TaskDetail }) {
  return (
    <Panel title="Evidence">
      {checkRuns.map((run, index) => (
        <details key={run.at} class="run" open={index === 0}>
          <summary>
            {describeRun(run)}
            {(index > 0 || checks.length === 0) && <span class="muted"> (earlier)</span>}
          </summary>
          <Checks checks={run.checks} />
        </details>
      ))}
      {checkRuns.length === 0 && <p class="pad muted">No check has given a verdict on this task.</p>}
    </Panel>
  );
}
