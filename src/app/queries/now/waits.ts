// The other tasks that a task waits for, and what each of them must do first.

import type { Wait } from "../../../model/outcome.js";
import { nextStep } from "../../../model/phases.js";
import { awaitsParent, parentIds, type StackWait } from "../../../model/stack/facts.js";
import { canEverLend, type Line, lendsTo, maxPasses } from "../../../model/stack/line.js";
import type { Task } from "../../../model/task.js";

const maxWaits = 5;

const stackWaitKinds: Record<StackWait["kind"], Wait["kind"]> = {
  conflict: "stack-conflict",
  depth: "stack-depth",
  branches: "stack-branch",
  outdated: "stack-branch",
};

function waitFor(kind: Wait["kind"], { id, name }: Task, more?: Pick<Wait, "path" | "until">): Wait {
  return { kind, task: id, name, ...more };
}

function until(other: Task, waiter: Task): Wait["until"] {
  if (other.claim === "waiting" && !waiter.after?.includes(other.id)) return "started";
  return waiter.stack && canEverLend(other, waiter) ? "proposed" : "landed";
}

function among(open: Task[], ids: string[] = []): Task[] {
  return open.filter(({ id }) => ids.includes(id));
}

function waitsBeforeGrant(task: Task, open: Task[], line: Line): Wait[] {
  const earlier = among(open, task.after).filter((other) => !(task.stack && lendsTo(other, task)));
  if (earlier.length > 0) return earlier.map((other) => waitFor("after", other, { until: until(other, task) }));
  const { blockers, unfrozen, stackWait } = line.placeOf(task);
  // It matters who waits ahead of it only if nobody holds its paths.
  const holders = blockers.filter((blocker) => blocker.task.claim === "live");
  const paths = (holders.length > 0 ? holders : blockers).map(({ task: other, path }) => {
    const isPassedEnough = task.stack && other.claim === "waiting" && (other.passes ?? 0) >= maxPasses;
    return waitFor(isPassedEnough ? "pass-limit" : "path", other, { path, until: until(other, task) });
  });
  return [
    ...paths,
    ...unfrozen
      .filter(({ id }) => !paths.some((wait) => wait.task === id))
      .map((other) => waitFor("after", other, { until: "proposed" })),
    ...(stackWait
      ? among(open, stackWait.tasks).map((other) => waitFor(stackWaitKinds[stackWait.kind], other, { until: "landed" }))
      : []),
  ].slice(0, maxWaits);
}

export function otherTaskWaits(task: Task, open: Task[], line: Line): Wait[] {
  if (task.stopped || task.halt?.outcome) return [];
  if (task.phase === "waiting") return waitsBeforeGrant(task, open, line);
  if (task.turnWaitsFor && task.supervisor)
    return among(open, task.turnWaitsFor).map((other) => waitFor("turn", other));
  if (!awaitsParent(task) || nextStep(task) !== "report") return [];
  // A pull request needs only its parent's branch, unless it was merged into that.
  const goal = task.land === "pr" && !task.review?.mergedInto ? "proposed" : "landed";
  return among(open, parentIds(task)).map((parent) => waitFor("parent", parent, { until: goal }));
}
