import type { Event } from "../../model/events.js";
import type { CheckResult, CheckRun } from "../../model/outcome.js";
import type { Reader } from "../../store/reader.js";

const maxRuns = 20;
const types = ["task.returned", "proposal.checked", "review.submitted", "task.landed"] as const;

function checksIn({ data }: Event): CheckResult[] {
  return "checks" in data ? (data.checks as CheckResult[]) : [];
}

/** Every verdict of the checks on a task's proposals, newest first. The task itself keeps only the one that still holds. */
export async function checkRunsOf(store: Reader, subject: string): Promise<CheckRun[]> {
  const events = await Promise.all(types.map((type) => store.events({ subject, type, last: maxRuns })));
  return events
    .flat()
    .filter((event) => checksIn(event).length > 0)
    .sort((a, b) => b.seq - a.seq)
    .slice(0, maxRuns)
    .map((event) => ({
      at: new Date(event.at).toISOString(),
      purpose: event.type === "proposal.checked" ? "review" : "landing",
      checks: checksIn(event),
    }));
}
