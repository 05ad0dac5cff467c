import { useState } from "preact/hooks";
import type { Board, Phase, TaskSummary } from "../../src/api/page-types.js";
import { cost, count, describeEntry, truncate } from "../format.js";
import { Badge, Commands, Empty, Filter, Paged, PageHead } from "../parts/basics.js";
import { Lease, PhaseBadge, phaseTones, Scope, TaskLinks } from "../parts/task.js";
import { useTitle } from "../router.js";
import { ClaimsMap } from "./map.js";
import { Queue } from "./queue.js";
import { Timeline } from "./timeline.js";

const columns: { name: string; phases: [Phase, ...Phase[]] }[] = [
  { name: "Waiting", phases: ["waiting"] },
  { name: "Working", phases: ["working"] },
  { name: "Held", phases: ["held", "reconciling"] },
  { name: "Landing", phases: ["landing", "proposed", "in-review"] },
  { name: "Done", phases: ["landed", "released"] },
];

function TaskCard({ task, showsPhase, isReturned }: { task: TaskSummary; showsPhase: boolean; isReturned: boolean }) {
  const hasEnded = task.phase === "landed" || task.phase === "released";
  const { parents = [], waitsFor = [] } = task;
  const awaited = waitsFor.flatMap((wait) => (task.phase === "waiting" && wait.task ? wait.task : []));
  return (
    <li class="task">
      <p class="meta">
        <span class="id grow">{task.id}</span>
        {task.phase === "landed" && <span class="clip">landed {task.state}</span>}
        {isReturned ? <Badge tone="red">sent back</Badge> : showsPhase && <PhaseBadge phase={task.phase} />}
      </p>
      <a class="intent" href={`/tasks/${task.id}`}>
        {truncate(task.intent)}
      </a>
      {task.phase !== "landed" && <p class="state">{truncate(task.state)}</p>}
      {parents.length > 0 && (
        <p class="state">
          on top of <TaskLinks ids={parents} />
        </p>
      )}
      {awaited.length > 0 && (
        <p class="state">
          behind <TaskLinks ids={awaited} />
        </p>
      )}
      {!hasEnded && <Scope scope={task.scope} limit={2} />}
      <p class="meta">
        <span class="grow clip">{task.holder}</span>
        <span>{cost(task.spent)}</span>
        <Lease task={task} />
      </p>
    </li>
  );
}

/** A task that the queue has sent back is not about to land, so it is shown in the Held column. */
function Columns({ tasks, returned }: { tasks: TaskSummary[]; returned: Set<string> }) {
  return (
    <div class="columns">
      {columns.map(({ name, phases }) => {
        const own = tasks.filter(({ id, phase }) => phases.includes(returned.has(id) ? "held" : phase));
        return (
          <section key={name} class="column" aria-label={name}>
            <h2>
              <span class={`dot ${phaseTones[phases[0]]}`} />
              {name} <span class="muted">{own.length}</span>
            </h2>
            <div class="cards">
              <Paged items={own} size={12}>
                {(some) => (
                  <ul>
                    {some.map((task) => (
                      <TaskCard
                        key={task.id}
                        task={task}
                        showsPhase={task.phase !== phases[0]}
                        isReturned={returned.has(task.id)}
                      />
                    ))}
                  </ul>
                )}
              </Paged>
            </div>
          </section>
        );
      })}
    </div>
  );
}

function NoTasks() {
  return (
    <Empty icon="board" title="No tasks yet">
      <p>Start one in a terminal, in this repository. It appears here at once.</p>
      <Commands
        lines={[
          `ambit run "Add invoice retries" --agent claude`,
          `ambit run "Add invoice retries" -w 'src/billing/**' -- my-agent`,
        ]}
      />
      <p>
        To watch scripted agents instead, run <code>ambit demo --serve</code>.
      </p>
    </Empty>
  );
}

function matches({ id, intent, holder, scope }: TaskSummary, wanted: string): boolean {
  return [id, intent, holder, ...scope.map(describeEntry)].some((text) => text.toLowerCase().includes(wanted));
}

export function BoardPage({ board }: { board: Board }) {
  useTitle("Board");
  const [filter, setFilter] = useState("");
  const { tasks, queues, totals } = board;
  const wanted = filter.trim().toLowerCase();
  const shown = wanted ? tasks.filter((task) => matches(task, wanted)) : tasks;
  const byId = new Map(shown.map((task) => [task.id, task]));
  const refused = totals.refusedRuns > 0 && `${count(totals.refusedRuns, "run")} refused before starting`;
  if (tasks.length === 0)
    return (
      <>
        <PageHead title="Board" />
        <NoTasks />
      </>
    );
  return (
    <div class="board">
      <PageHead title="Board">
        <p class="muted grow">{[count(totals.turns, "turn"), cost(totals), refused].filter(Boolean).join(" · ")}</p>
        <Filter label="Filter by intent, path or agent" value={filter} onChange={setFilter} />
      </PageHead>
      {queues.map((queue) => (
        <Queue key={queue.target} queue={queue} tasks={tasks} />
      ))}
      <Columns tasks={shown} returned={new Set(board.returned)} />
      <div class="halves">
        <ClaimsMap tasks={byId} />
        <Timeline only={wanted ? byId : undefined} />
      </div>
    </div>
  );
}
