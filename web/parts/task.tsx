import type { Phase, ScopeEntry, TaskSummary } from "../../src/api/page-types.js";
import { describeEntry, duration, truncate } from "../format.js";
import { useNow } from "../live.js";
import { Badge, type Tone } from "./basics.js";
import { Icon } from "./icons.js";

export const phaseTones: Record<Phase, Tone> = {
  waiting: "grey",
  working: "blue",
  proposed: "violet",
  landing: "violet",
  "in-review": "violet",
  reconciling: "amber",
  held: "amber",
  landed: "green",
  released: "grey",
};

export function PhaseBadge({ phase }: { phase: Phase }) {
  return <Badge tone={phaseTones[phase]}>{phase}</Badge>;
}

export function TaskLink({ id }: { id: string }) {
  return (
    <a class="id" href={`/tasks/${id}`}>
      {id}
    </a>
  );
}

export function TaskLinks({ ids }: { ids: string[] }) {
  return (
    <>
      {ids.map((id, index) => (
        <span key={id}>
          {index > 0 && ", "}
          <TaskLink id={id} />
        </span>
      ))}
    </>
  );
}

export function Lease({ task: { leaseExpiresAt, claim } }: { task: TaskSummary }) {
  const now = useNow(5000);
  if (!leaseExpiresAt) return claim === "lapsed" ? <span class="warning">lapsed</span> : null;
  const left = Date.parse(leaseExpiresAt) - now;
  return (
    <span class="with-icon" title="Time left on its lease">
      <Icon name="clock" />
      {left > 0 ? `${duration(Math.ceil(left / 1000) * 1000)} left` : "renewal due"}
    </span>
  );
}

export function Scope({ scope, limit = 50 }: { scope: ScopeEntry[]; limit?: number }) {
  return (
    <ul class="scope" aria-label="Scope">
      {scope.slice(0, limit).map((entry) => (
        <li key={entry.mode + describeEntry(entry)} class="chip" title={describeEntry(entry)}>
          {entry.mode !== "write" && <span class="muted">{entry.mode} </span>}
          {truncate(describeEntry(entry))}
        </li>
      ))}
      {scope.length > limit && <li class="muted">+{scope.length - limit}</li>}
    </ul>
  );
}

/** One of the tasks that a decision is about. */
export function Party({ label, task }: { label: string; task: TaskSummary }) {
  return (
    <div class="party">
      <p class="meta">
        <span class="label">{label}</span>
        <TaskLink id={task.id} />
        <span>{task.holder}</span>
        <PhaseBadge phase={task.phase} />
      </p>
      <p class="prose strong">{truncate(task.intent, 2000)}</p>
      <Scope scope={task.scope} limit={8} />
    </div>
  );
}
