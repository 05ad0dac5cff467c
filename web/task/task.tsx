import type { ComponentChildren } from "preact";
import type { TaskDetail } from "../../src/api/page-types.js";
import { clock, cost, count, shortId, truncate } from "../format.js";
import { useLive } from "../load.js";
import { Await, Notice } from "../parts/basics.js";
import { Checks } from "../parts/checks.js";
import { Diff } from "../parts/diff.js";
import { Lease, Party, PhaseBadge, Scope, TaskLinks } from "../parts/task.js";
import { useTitle } from "../router.js";
import { Log } from "./log.js";

function Panel({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
      </header>
      {children}
    </section>
  );
}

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

function Facts({ detail: { task, commits, saved, outside, merged, stack = [] } }: { detail: TaskDetail }) {
  const { parents = [] } = task;
  const children = stack.filter((other) => other.parents?.includes(task.id)).map(({ id }) => id);
  const facts: [string, ComponentChildren][] = [
    ["Agent", task.holder],
    ["Machine", task.machine],
    [
      "Pull request",
      task.pull && (
        <a key="pull" href="/pulls">
          #{task.pull.number}
        </a>
      ),
    ],
    ["Target", <code key="target">{task.target}</code>],
    ["On top of", parents.length > 0 && <TaskLinks key="parents" ids={parents} />],
    ["Built on by", children.length > 0 && <TaskLinks key="children" ids={children} />],
    ["Scope", <Scope key="scope" scope={task.scope} />],
    ["Lease", task.claim !== "none" && <Lease task={task} />],
    ["Cost", task.spent.turns > 0 && `${cost(task.spent) ?? "not reported"}, ${count(task.spent.turns, "turn")}`],
    ["Commits", commits.map(shortId).join(", ")],
    ["By rule", merged.map(({ path, rule }) => `${path} (${rule})`).join(", ")],
    ["Outside", outside.slice(0, 20).join(", ")],
    ["Workspace", task.workspace && <code>{task.workspace}</code>],
    ["Saved", saved && <code>{saved}</code>],
  ];
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Detail({ detail }: { detail: TaskDetail }) {
  const { task, blockers, checks, cards, history, logs } = detail;
  const heading = truncate(task.intent.split("\n")[0] ?? "", 160);
  return (
    <div class="task-page">
      <header class="task-head">
        <p class="meta">
          <span class="id">{task.id}</span>
          <PhaseBadge phase={task.phase} />
          <span>{task.state}</span>
        </p>
        <h1>{heading}</h1>
        {detail.waitReason && <p class="prose">{detail.waitReason}</p>}
        {heading !== task.intent && <p class="prose muted">{task.intent}</p>}
      </header>
      {cards.map(({ id, state, notes, title }) => (
        <Notice key={id} tone="amber" title={truncate(title ?? notes[0] ?? id, 400)}>
          <a href="/checkpoints">{state === "blocked" ? `Answer ${id}` : `See ${id}`} on Checkpoints</a>
        </Notice>
      ))}
      {(task.phase === "reconciling" || cards.some(({ kind }) => kind === "merge-conflict")) && (
        <p>
          <a class="button primary" href={`/resolve/factory-conflicts?task=${task.id}`}>
            Open the editor
          </a>
        </p>
      )}
      <div class="with-aside">
        <div class="stack">
          {blockers.length > 0 && (
            <Panel title="Waits for">
              <div class="pad parties">
                {blockers.slice(0, 10).map(({ task, path }) => (
                  <Party key={task.id} label={`Has ${path}`} task={task} />
                ))}
              </div>
            </Panel>
          )}
          {task.answer && (
            <Panel title="Its agent said">
              <p class="pad prose">{task.answer}</p>
            </Panel>
          )}
          <Changes detail={detail} />
          <Panel title="Evidence">
            {checks.length > 0 ? (
              <Checks checks={checks} />
            ) : (
              <p class="pad muted">The queue has not run any check on this task.</p>
            )}
          </Panel>
          <Log task={task.id} files={logs} isLive={task.phase === "working" || task.phase === "reconciling"} />
        </div>
        <div class="stack">
          <Panel title="Details">
            <Facts detail={detail} />
          </Panel>
          <Panel title="History">
            <ol class="history">
              {history
                .filter(({ summary }) => summary)
                .map(({ seq, at, summary, actor }) => (
                  <li key={seq} title={`By ${actor.kind === "agent" ? "an agent" : actor.name}`}>
                    <time dateTime={at}>{clock(at)}</time>
                    <span>{truncate(summary, 400)}</span>
                  </li>
                ))}
            </ol>
          </Panel>
        </div>
      </div>
    </div>
  );
}

export function TaskPage({ id }: { id: string }) {
  useTitle(id);
  return <Await loaded={useLive("GET /v1/tasks/{task}", { task: id })}>{(detail) => <Detail detail={detail} />}</Await>;
}
