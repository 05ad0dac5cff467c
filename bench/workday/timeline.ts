// What the journal says of a case. Times are scaled minutes since its first command.

import type { Event } from "../../src/model/events.js";
import { blockingPath } from "../../src/model/grants.js";
import { rootChangelog } from "../../src/scope/defaults.js";
import type { PathRules } from "../../src/scope/region.js";
import type { Mode } from "./model.js";
import type { CaseResult } from "./result.js";

export interface Span {
  start: number;
  end: number;
}

export interface TaskTimes {
  /** The scripted length of a turn. */
  minutes: number;
  needs: number[];
  /** For each task whose claim overlaps this one's: a path of both. */
  overlaps: Map<number, string>;
  requested: number;
  granted: number;
  turns: Span[];
  /** Of the work that landed. */
  proposed: number;
  landed: number;
}

export interface Timeline {
  mode: Mode;
  review: number;
  tasks: TaskTimes[];
  /** The checks of the queue. Those that run while a task waits for review delay nothing. */
  checks: (Span & { tasks: number[] })[];
  end: number;
}

const rules: PathRules = { ignoreCase: false, open: rootChangelog, protected: [] };

export function timelineOf(result: CaseResult): Timeline {
  const { events, tasks: planned, startedAt, scale, grain, mode, review } = result;
  const timeOf = (event: Event | undefined) => ((event?.at ?? Number.NaN) - startedAt) / 1000 / scale;
  const ids = planned.map(({ id }) => id);
  const scopes = new Map(events.flatMap((it) => (it.type === "task.requested" ? [[it.subject, it.data.scope]] : [])));

  const tasks = planned.map(({ id, minutes, needs }): TaskTimes => {
    const own = events.filter(({ subject }) => subject === id);
    const next = (type: Event["type"], after?: Event) =>
      own.find((it) => it.type === type && it.seq > (after?.seq ?? 0));
    const starts = own.filter(({ type }) => type === "turn.started");
    const overlaps = new Map<number, string>();
    for (const [index, other] of ids.entries()) {
      const path = other === id ? undefined : blockingPath(scopes.get(other) ?? [], scopes.get(id) ?? [], rules);
      // Ambit's example of a path in two folders is a made-up file called x.
      if (path !== undefined) overlaps.set(index, grain === "folders" ? path.replace(/\/x$/, "/") : path);
    }
    return {
      minutes,
      needs,
      overlaps,
      requested: timeOf(next("task.requested")),
      granted: timeOf(next("claim.granted")),
      turns: starts.map((start) => ({ start: timeOf(start), end: timeOf(next("turn.ended", start)) })),
      proposed: timeOf(next("scope.checked", starts.at(-1))),
      landed: timeOf(next("task.landed")),
    };
  });

  const checks = events.flatMap((event, index) => {
    if (event.type !== "check.started" || !event.subject.startsWith("queue:")) return [];
    const finished = events.slice(index).find((it) => it.type === "check.finished" && it.subject === event.subject);
    const checked = (event.data.tasks ?? []).map((id) => ids.indexOf(id));
    return finished ? [{ start: timeOf(event), end: timeOf(finished), tasks: checked }] : [];
  });
  return { mode, review, tasks, checks, end: Math.max(...tasks.map(({ landed }) => landed)) };
}
