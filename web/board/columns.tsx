import type { ComponentChildren } from "preact";
import type { PlannedTask, TaskSummary } from "../../src/api/page-types.js";
import { cost, firstLine } from "../format.js";
import { Badge, Paged, type Tone } from "../parts/basics.js";
import { Activity, hasEnded, Lease, PhaseBadge, Scope, TaskLinks } from "../parts/task.js";

const tones = {
  Waiting: "grey",
  Working: "blue",
  "Needs you": "amber",
  Landing: "violet",
  Done: "green",
} satisfies Record<string, Tone>;

type Name = keyof typeof tones;

function columnOf(task: TaskSummary): Name {
  const { phase, needs, waitsFor = [] } = task;
  if (hasEnded(task)) return "Done";
  if (needs || phase === "held") return "Needs you";
  if (phase === "landing" || phase === "proposed" || phase === "in-review") return "Landing";
  return phase === "waiting" || waitsFor.length > 0 ? "Waiting" : "Working";
}

function TaskCard({ task }: { task: TaskSummary }) {
  const { id, parents = [] } = task;
  return (
    <li class="task">
      <p class="meta">
        <span class="id grow">{id}</span>
        <PhaseBadge task={task} />
      </p>
      <a class="intent" href={`/tasks/${id}`} data-focus={id}>
        {firstLine(task.intent, 120)}
      </a>
      <p class="state">
        <Activity task={task} />
      </p>
      {parents.length > 0 && (
        <p class="state">
          on top of <TaskLinks ids={parents} />
        </p>
      )}
      {!hasEnded(task) && <Scope scope={task.scope} limit={2} />}
      <p class="meta">
        <span class="grow clip">{task.holder}</span>
        <span>{cost(task.spent)}</span>
        <Lease task={task} />
      </p>
    </li>
  );
}

function PlannedCard({ task: { name, intent, waitsFor } }: { task: PlannedTask }) {
  return (
    <li class="task">
      <p class="meta">
        <span class="grow clip">{name !== intent && name}</span>
        <Badge>planned</Badge>
      </p>
      <p class="strong">{firstLine(intent, 120)}</p>
      <p class="state">{waitsFor}</p>
    </li>
  );
}

interface Props {
  tasks: TaskSummary[];
  planned: PlannedTask[];
  /** Ends the column "Done". */
  older: ComponentChildren;
}

export function Columns({ tasks, planned, older }: Props) {
  return (
    <div class="columns">
      {(Object.keys(tones) as Name[]).map((name) => {
        const cards = [
          ...tasks.filter((task) => columnOf(task) === name).map((task) => <TaskCard key={task.id} task={task} />),
          ...(name === "Waiting" ? planned : []).map((task) => <PlannedCard key={task.name} task={task} />),
        ];
        return (
          <section key={name} class="column" aria-label={name}>
            <h2>
              <span class={`dot ${tones[name]}`} />
              {name} <span class="muted">{cards.length}</span>
            </h2>
            {/* It scrolls, and a planned task has no link that would take the focus. */}
            <div class="cards" tabIndex={name === "Waiting" && planned.length > 0 ? 0 : undefined}>
              <Paged items={cards} size={name === "Done" ? Infinity : 12}>
                {(some) => <ul>{some}</ul>}
              </Paged>
              {name === "Done" && older}
            </div>
          </section>
        );
      })}
    </div>
  );
}
