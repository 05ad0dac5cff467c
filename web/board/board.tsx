import type { Desk } from "../desk.js";
import { OpenDrafts } from "../editor/kept-drafts.js";
import { cost, count } from "../format.js";
import { InboxPanel } from "../inbox/panel.js";
import { Commands, Empty, Filter, PageHead, Problem } from "../parts/basics.js";
import { useParameter, useTitle } from "../router.js";
import { Columns } from "./columns.js";
import { ClaimsMap } from "./map.js";
import { Queue } from "./queue.js";
import { useSearch } from "./search.js";
import { Stacks } from "./stacks.js";
import { Timeline } from "./timeline.js";

function NoTasks() {
  return (
    <Empty icon="board" title="No tasks yet">
      <a class="button primary" href="/new">
        Start a task
      </a>
      <p>Or start one in a terminal, in this repository. It appears here at once.</p>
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

function Tasks({ desk: { board } }: { desk: Desk }) {
  const [filter, setFilter] = useParameter("q");
  const { tasks, queues, totals } = board;
  const wanted = filter.trim();
  const { shown, error, showOlder } = useSearch(tasks, wanted);
  const planned = board.planned.filter((it) => `${it.name} ${it.intent}`.toLowerCase().includes(wanted.toLowerCase()));
  const byId = new Map(shown.map((task) => [task.id, task]));
  const refused = totals.refusedRuns > 0 && `${count(totals.refusedRuns, "run")} refused before starting`;
  const older = showOlder && (
    <button type="button" class="quiet more" onClick={showOlder}>
      Show older tasks
    </button>
  );
  return (
    <>
      <PageHead title="Tasks">
        <p class="muted grow">{[count(totals.turns, "turn"), cost(totals), refused].filter(Boolean).join(" · ")}</p>
        <Filter label="Search by intent, path or agent" value={filter} onChange={setFilter} />
      </PageHead>
      {error && error.code !== "offline" && <Problem error={error} />}
      {queues.map((queue) => (
        <Queue key={queue.target} queue={queue} tasks={tasks} />
      ))}
      <Columns tasks={shown} planned={planned} older={older} />
      <div class="halves">
        <ClaimsMap tasks={byId} isFiltered={wanted !== ""} />
        <Timeline only={wanted ? byId : undefined} />
      </div>
    </>
  );
}

export function BoardPage({ desk }: { desk: Desk }) {
  useTitle("Board");
  const { tasks, planned } = desk.board;
  return (
    <div class="board">
      <div class="first">
        <InboxPanel desk={desk} />
        <Stacks tasks={tasks} />
      </div>
      <OpenDrafts repository={desk.board.repository} />
      {tasks.length + planned.length > 0 ? (
        <Tasks desk={desk} />
      ) : (
        <>
          <PageHead title="Tasks" />
          <NoTasks />
        </>
      )}
    </div>
  );
}
