import type { TaskSummary } from "../../src/api/page-types.js";
import { firstLine } from "../format.js";
import { Paged, Panel } from "../parts/basics.js";
import { PhaseBadge, phaseOf, TaskLinks } from "../parts/task.js";

interface Node {
  task: TaskSummary;
  /** Its parents, other than the one that it is drawn on and those below that. */
  alsoOn: string[];
  children: Node[];
}

/** The trees of tasks that have others on top of them. A child is drawn once, on its deepest parent. */
export function stacksOf(tasks: TaskSummary[]): Node[] {
  const nodes = new Map(tasks.map((task): [string, Node] => [task.id, { task, alsoOn: [], children: [] }]));
  const ancestors = new Map<string, Set<string>>();
  const ancestorsOf = (id: string): Set<string> => {
    const parents = nodes.get(id)?.task.parents ?? [];
    const found = ancestors.get(id) ?? new Set(parents.flatMap((parent) => [parent, ...ancestorsOf(parent)]));
    ancestors.set(id, found);
    return found;
  };
  const roots: Node[] = [];
  for (const node of nodes.values()) {
    const [deepest = "", ...others] = (node.task.parents ?? []).toSorted(
      (a, b) => ancestorsOf(b).size - ancestorsOf(a).size,
    );
    node.alsoOn = others.filter((id) => !ancestorsOf(deepest).has(id));
    (nodes.get(deepest)?.children ?? roots).push(node);
  }
  return roots.filter(({ children }) => children.length > 0);
}

/** The newest work is on top, and the target at the bottom. A branch that is not the first is indented. */
function Layers({ node: { task, alsoOn, children }, current }: { node: Node; current?: string }) {
  const [first, ...branches] = children;
  return (
    <>
      {first && <Layers node={first} current={current} />}
      {branches.map((branch) => (
        <li key={branch.task.id} class="branch">
          <ol>
            <Layers node={branch} current={current} />
          </ol>
        </li>
      ))}
      <li class="layer">
        <span class={`dot ${phaseOf(task).tone}`} />
        <a class="clip grow" href={`/tasks/${task.id}`} aria-current={task.id === current ? "page" : undefined}>
          {firstLine(task.intent, 100)}
        </a>
        {alsoOn.length > 0 && (
          <span class="muted">
            also on <TaskLinks ids={alsoOn} />
          </span>
        )}
        <PhaseBadge task={task} />
      </li>
    </>
  );
}

export function StackTree({ root, current }: { root: Node; current?: string }) {
  return (
    <ol class="layers" aria-label={`Stack on ${root.task.target}`}>
      <Layers node={root} current={current} />
      <li class="layer">
        <span class="dot ground" />
        <code class="muted">{root.task.target}</code>
      </li>
    </ol>
  );
}

export function Stacks({ tasks }: { tasks: TaskSummary[] }) {
  const roots = stacksOf(tasks);
  if (roots.length === 0) return null;
  return (
    <Panel title="Stacks" aside="Each lands from the bottom up">
      <Paged items={roots} size={3}>
        {(some) => some.map((root) => <StackTree key={root.task.id} root={root} />)}
      </Paged>
    </Panel>
  );
}
