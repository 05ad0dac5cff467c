import { describeEvent, describeState } from "../../model/describe/task.js";
import { type Event, repositorySubject } from "../../model/events.js";
import type { JournalEntry, ScopeEntry, TaskSummary, Totals } from "../../model/outcome.js";
import { parentIds } from "../../model/stack/facts.js";
import { activeWorkspace, hasEnded, type Task } from "../../model/task.js";
import { unheardMessages } from "../../model/task-parts/conversation.js";
import { upgradeEvent } from "../../model/upgrade.js";
import { noTotals } from "../../model/usage.js";
import { versionOf } from "../../model/version.js";
import { describeRegion } from "../../scope/describe.js";
import type { Scope } from "../../scope/region.js";
import type { Reader } from "../../store/reader.js";

export function scopeEntries(scope: Scope): ScopeEntry[] {
  return scope.map(({ pattern, mode, symbols, except }) => ({
    pattern,
    mode,
    symbols,
    except: except?.map(describeRegion),
  }));
}

export async function totalsOf(reader: Reader): Promise<Totals> {
  return (await reader.get("totals", repositorySubject)) ?? noTotals;
}

export async function summarize(reader: Reader, task: Task): Promise<TaskSummary> {
  const { id, intent, phase, holder, target, claim } = task;
  const unheard = unheardMessages(task).map(({ text }) => text);
  const leaseEnd = claim === "live" || claim === "waiting" ? await reader.leaseEnd(id) : undefined;
  return {
    id,
    name: task.name,
    commitMessage: task.commitMessage?.text,
    intent,
    phase,
    holder,
    target,
    scope: scopeEntries(task.scope),
    workspace: activeWorkspace(task) ?? null,
    ...(task.requestedBy.machine && { machine: task.requestedBy.machine }),
    leaseExpiresAt: leaseEnd === undefined ? null : new Date(leaseEnd).toISOString(),
    claim,
    state: describeState(task),
    spent: task.spent,
    pull: task.review && { number: task.review.number, url: task.review.url },
    version: task.proposal && (phase === "proposed" || phase === "held") ? versionOf(task.proposal) : undefined,
    parents: hasEnded(task) ? [] : parentIds(task),
    answer: task.closingWords,
    unheard: unheard.length > 0 ? unheard : undefined,
    pausedUntil: task.pausedUntil && task.due === "turn" ? new Date(task.pausedUntil).toISOString() : undefined,
    follows: task.follows,
    refused: task.refused?.length ? scopeEntries(task.refused) : undefined,
  };
}

export async function summaryOf(reader: Reader, id: string): Promise<TaskSummary> {
  return summarize(reader, await reader.task(id));
}

export function journalEntry(event: Event): JournalEntry {
  return { ...event, at: new Date(event.at).toISOString(), summary: describeEvent(upgradeEvent(event)) };
}
