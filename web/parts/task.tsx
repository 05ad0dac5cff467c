import type { Phase, ScopeEntry, TaskSummary, Wait } from "../../src/api/page-types.js";
import { describeEntry, duration, truncate } from "../format.js";
import { useNow } from "../live.js";
import { Badge, type Tone } from "./basics.js";
import { Icon } from "./icons.js";

const phaseTones: Record<Phase, Tone> = {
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

export function hasEnded({ phase }: TaskSummary): boolean {
  return phase === "landed" || phase === "released";
}

/** As in `ambit status`, a task whose agent has crashed or was stopped is not called working. */
export function phaseOf({ phase, needs }: TaskSummary): { label: string; tone: Tone } {
  return phase === "working" && needs ? { label: "stopped", tone: "red" } : { label: phase, tone: phaseTones[phase] };
}

export function PhaseBadge({ task }: { task: TaskSummary }) {
  const { label, tone } = phaseOf(task);
  return <Badge tone={tone}>{label}</Badge>;
}

function WaitText({ wait: { kind, task, name = task, path } }: { wait: Wait }) {
  if (!task) return kind === "job" ? <> for a free job</> : null;
  return (
    <>
      {" for "}
      <a href={`/tasks/${task}`}>{name}</a>
      {path && ` on ${path}`}
    </>
  );
}

function Since({ since }: { since: string }) {
  const minutes = Math.floor((useNow(10_000) - Date.parse(since)) / 60_000);
  return minutes > 0 ? <> · {minutes < 120 ? `${minutes}m` : duration(minutes * 60_000)}</> : null;
}

/** What a task is doing, for whom it waits, and since when. */
export function Activity({ task: { activity, state, waitsFor: [wait, ...others] = [] } }: { task: TaskSummary }) {
  if (!activity) return <span>{truncate(state)}</span>;
  return (
    <>
      <span>
        {truncate(activity.text)}
        {wait && <WaitText wait={wait} />}
        {others.length > 0 && `, and ${others.length} more`}
        <Since since={activity.since} />
      </span>
      {activity.action && <code class="action clip">{activity.action}</code>}
    </>
  );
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
        <PhaseBadge task={task} />
      </p>
      <p class="prose strong">{truncate(task.intent, 600)}</p>
      <Scope scope={task.scope} limit={8} />
    </div>
  );
}
