import { describeEvent, describeState } from "../model/describe.js";
import type { Event } from "../model/events.js";
import type { JournalEntry, TaskSummary } from "../model/outcome.js";
import { activeWorkspace, type Task } from "../model/task.js";
import { describeRegion } from "../scope/describe.js";
import type { Reader } from "../store/reader.js";

export async function summarize(reader: Reader, task: Task): Promise<TaskSummary> {
  const { id, intent, phase, holder, target, claim } = task;
  const leaseEnd = claim === "live" || claim === "waiting" ? await reader.leaseEnd(id) : undefined;
  return {
    id,
    intent,
    phase,
    holder,
    target,
    scope: task.scope.map(({ pattern, mode, symbols, except }) => ({
      pattern,
      mode,
      symbols,
      except: except?.map(describeRegion),
    })),
    workspace: activeWorkspace(task) ?? null,
    leaseExpiresAt: leaseEnd === undefined ? null : new Date(leaseEnd).toISOString(),
    claim,
    state: describeState(task),
  };
}

export async function summaryOf(reader: Reader, id: string): Promise<TaskSummary> {
  return summarize(reader, await reader.task(id));
}

export function journalEntry(event: Event): JournalEntry {
  return { ...event, at: new Date(event.at).toISOString(), summary: describeEvent(event) };
}
