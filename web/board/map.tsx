import type { TaskSummary } from "../../src/api/page-types.js";
import { describeEntry, firstLine } from "../format.js";
import { useLive } from "../load.js";
import { Await, Badge, Paged, type Tone } from "../parts/basics.js";
import { Icon } from "../parts/icons.js";
import { TaskLink } from "../parts/task.js";
import { type Holding, type Row, treeRows } from "./tree.js";

type Tasks = Map<string, TaskSummary>;

const modes: Record<Holding["entry"]["mode"], Tone> = { write: "blue", share: "violet", read: "grey" };
const maxHolders = 4;

function Holder({
  holding: { claim, entry, isInherited },
  tasks,
  hasTargets,
}: {
  holding: Holding;
  tasks: Tasks;
  hasTargets: boolean;
}) {
  const isWaiting = claim.state === "waiting";
  const waits = claim.waitsFor.filter(({ entries }) => !isInherited && entries.includes(claim.scope.indexOf(entry)));
  return (
    <p class="meta holder">
      <Badge tone={isWaiting ? (waits.length > 0 ? "amber" : "grey") : modes[entry.mode]}>
        {isWaiting ? (waits.length > 0 ? "waits" : "wants") : entry.mode}
      </Badge>
      <a class="clip" href={`/tasks/${claim.task}`}>
        {firstLine(tasks.get(claim.task)?.intent ?? claim.task, 100)}
      </a>
      {hasTargets && <span>on {claim.target}</span>}
      {isInherited && <code class="clip">{describeEntry(entry)}</code>}
      {!isInherited && entry.except && <span class="clip">except {entry.except.join(", ")}</span>}
      {waits.length > 0 && (
        <span class="waits-for">
          for
          {waits.map(({ task }) => (
            <TaskLink key={task} id={task} />
          ))}
        </span>
      )}
      {!isWaiting && !isInherited && <span class="id">{claim.task}</span>}
    </p>
  );
}

function TreeRow({ row, tasks, hasTargets }: { row: Row; tasks: Tasks; hasTargets: boolean }) {
  const { name, kind, depth, holdings, isFree } = row;
  return (
    <li class={isFree ? "free" : ""}>
      <p class="with-icon name" style={{ paddingLeft: `${Math.min(depth, 8) * 14}px` }}>
        {kind !== "rest" && <Icon name={kind} />}
        <code class="clip" title={name}>
          {name}
        </code>
      </p>
      <div>
        {holdings.slice(0, maxHolders).map((holding) => (
          <Holder key={holding.claim.task + holding.entry.mode} {...{ holding, tasks, hasTargets }} />
        ))}
        {holdings.length > maxHolders && <p class="muted">and {holdings.length - maxHolders} more</p>}
      </div>
    </li>
  );
}

/** Shows the claims of these tasks only. With a filter it leaves out the other paths, which may not be free. */
export function ClaimsMap({ tasks, isFiltered }: { tasks: Tasks; isFiltered: boolean }) {
  const loaded = useLive("GET /v1/claims", {}, { everyMs: 300_000, delayMs: 500 });
  return (
    <section class="panel map" aria-label="Map">
      <header>
        <h2>Map</h2>
        <p class="muted">Who holds what, and who waits for whom</p>
      </header>
      <Await loaded={loaded}>
        {({ tree, claims, covers }) => {
          const shown = claims.filter(({ task }) => !isFiltered || tasks.has(task));
          const rows = treeRows(tree, shown, covers).filter(({ isFree }) => !isFiltered || !isFree);
          const hasTargets = claims.some(({ target }) => target !== claims[0]?.target);
          return (
            <Paged items={rows} size={40}>
              {(rows) => (
                <ul>
                  {rows.map((row) => (
                    <TreeRow key={row.key} {...{ row, tasks, hasTargets }} />
                  ))}
                </ul>
              )}
            </Paged>
          );
        }}
      </Await>
    </section>
  );
}
