import type { QueueSummary, TaskSummary } from "../../src/api/page-types.js";
import { truncate } from "../format.js";
import { Badge } from "../parts/basics.js";

const maxShown = 6;

function Group({ label, ids, tasks }: { label: string; ids: string[]; tasks: TaskSummary[] }) {
  if (ids.length === 0) return null;
  return (
    <>
      <span class="label">{label}</span>
      {ids.slice(0, maxShown).map((id) => (
        <a key={id} class="pill clip" href={`/tasks/${id}`}>
          {truncate(tasks.find((task) => task.id === id)?.intent ?? id, 60)}
        </a>
      ))}
      {ids.length > maxShown && <span class="muted">+{ids.length - maxShown}</span>}
    </>
  );
}

export function Queue({ queue, tasks }: { queue: QueueSummary; tasks: TaskSummary[] }) {
  const { target, batch, check, running = [], draining } = queue;
  return (
    <section class="queue panel" aria-label={`Queue for ${target}`}>
      <h2>
        Queue for <code>{target}</code>
      </h2>
      {draining ? (
        <Badge tone="violet">
          <span class="dot violet pulse" />
          {running.length > 1 ? `running ${running.length} checks` : check ? `running ${check}` : "merging"}
        </Badge>
      ) : (
        <Badge tone="amber">paused until the next ambit land</Badge>
      )}
      <Group label="Batch" ids={batch} tasks={tasks} />
      <Group label="Next" ids={queue.tasks.filter((id) => !batch.includes(id))} tasks={tasks} />
    </section>
  );
}
