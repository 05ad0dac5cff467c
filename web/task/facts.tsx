import type { ComponentChildren } from "preact";
import type { TaskDetail } from "../../src/api/page-types.js";
import { cost, count, shortId } from "../format.js";
import { Lease, Scope, TaskLinks } from "../parts/task.js";

export function Facts({ detail: { task, commits, saved, outside, merged, stack = [] } }: { detail: TaskDetail }) {
  const { parents = [] } = task;
  const children = stack.filter((other) => other.parents?.includes(task.id)).map(({ id }) => id);
  const facts: [string, ComponentChildren][] = [
    ["Name", task.name],
    ["Agent", task.holder],
    ["Follows", task.follows && <TaskLinks key="follows" ids={[task.follows]} />],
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
    ["Lease", (task.leaseExpiresAt ?? task.claim === "lapsed") && <Lease task={task} />],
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
