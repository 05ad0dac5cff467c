import type { Standing, TaskDetail } from "../../src/api/page-types.js";
import { StackTree, stacksOf } from "../board/stacks.js";
import type { Desk } from "../desk.js";
import { clock, firstLine, truncate } from "../format.js";
import { ItemCard } from "../inbox/item.js";
import { cardItem, stallItem } from "../inbox/items.js";
import { useLive } from "../load.js";
import { Await, Panel } from "../parts/basics.js";
import { Diff } from "../parts/diff.js";
import { Activity, Party, PhaseBadge } from "../parts/task.js";
import { useTitle } from "../router.js";
import { Conversation } from "./conversation.js";
import { Evidence } from "./evidence.js";
import { Facts } from "./facts.js";
import { Steps } from "./steps.js";

function Changes({ detail: { task, history } }: { detail: TaskDetail }) {
  const refresh = {
    onEvents: false,
    version: history.at(-1)?.seq,
    everyMs: task.phase === "working" ? 4000 : undefined,
  };
  const loaded = useLive("GET /v1/tasks/{task}/changes", { task: task.id }, refresh);
  return (
    <Panel title="Changes">
      <Await loaded={loaded}>
        {({ files, message }) => (files.length > 0 ? <Diff files={files} /> : <p class="pad muted">{message}</p>)}
      </Await>
    </Panel>
  );
}

function History({ detail: { history } }: { detail: TaskDetail }) {
  return (
    <details class="panel history">
      <summary>History</summary>
      <ol>
        {history
          .filter(({ summary }) => summary)
          .map(({ seq, at, summary, actor }) => (
            <li key={seq} title={`By ${actor.kind === "agent" ? "an agent" : actor.name}`}>
              <time dateTime={at}>{clock(at)}</time>
              <span>{truncate(summary, 400)}</span>
            </li>
          ))}
      </ol>
    </details>
  );
}

function Head({ detail: { task, waitReason }, standing }: { detail: TaskDetail; standing: Standing }) {
  return (
    <header class="task-head">
      <div class="title">
        <h1>{firstLine(task.intent, 160)}</h1>
        <p class="meta">
          <span class="id">{task.id}</span>
          <PhaseBadge task={task} />
          <Activity task={task} />
        </p>
        {waitReason && <p class="prose">{truncate(waitReason, 400)}</p>}
      </div>
      {standing.awaitsReview && (
        <a class="button primary" href={`/review/${task.id}`}>
          Review
        </a>
      )}
      {!standing.stall && <Steps standing={standing} />}
    </header>
  );
}

function Detail({ detail, standing, desk }: { detail: TaskDetail; standing: Standing; desk: Desk }) {
  const { task, blockers, stack = [] } = detail;
  const { checkpoints = [], workers } = desk.inbox.data ?? {};
  const items = [
    ...(standing.stall ? [stallItem(standing, standing.stall)] : []),
    ...checkpoints.filter(({ card }) => card.task === task.id).map(cardItem),
  ];
  return (
    <div class="task-page">
      <Head detail={detail} standing={standing} />
      <div class="with-aside">
        <div class="stack">
          {items.map((item) => (
            <ItemCard key={item.id} item={item} workers={workers} />
          ))}
          {blockers.length > 0 && (
            <Panel title="Waits for">
              <div class="pad parties">
                {blockers.slice(0, 10).map(({ task, path }) => (
                  <Party key={task.id} label={`Has ${path}`} task={task} />
                ))}
              </div>
            </Panel>
          )}
          <Conversation standing={standing} />
          <Changes detail={detail} />
        </div>
        <div class="stack">
          {stacksOf(stack).map((root) => (
            <Panel key={root.task.id} title="Stack">
              <StackTree root={root} current={task.id} />
            </Panel>
          ))}
          <Panel title="Details">
            <Facts detail={detail} />
          </Panel>
          <Evidence detail={detail} />
          <History detail={detail} />
        </div>
      </div>
    </div>
  );
}

export function TaskPage({ id, desk }: { id: string; desk: Desk }) {
  // What an agent is doing changes with no event.
  const refresh = { everyMs: desk.board.isBusy ? 2000 : undefined };
  const detail = useLive("GET /v1/tasks/{task}", { task: id }, refresh);
  const standing = useLive("GET /v1/tasks/{task}/standing", { task: id }, refresh);
  useTitle(detail.data?.task.name ?? id);
  return (
    <Await loaded={detail}>
      {(detail) => <Await loaded={standing}>{(standing) => <Detail {...{ detail, standing, desk }} />}</Await>}
    </Await>
  );
}
