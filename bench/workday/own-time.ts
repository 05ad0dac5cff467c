// How much of a day was Ambit's own time: all of its critical path that is not a scripted turn, review or check.

import { checkMinutes, jobs } from "./model.js";
import type { Span, TaskTimes, Timeline } from "./timeline.js";

interface Step extends Span {
  kind: "turn" | "review" | "check";
  tasks: number[];
  scripted: number;
}

function stepsOf({ tasks, checks, review }: Timeline): Step[] {
  return [
    ...checks.map((check): Step => ({ ...check, kind: "check", scripted: checkMinutes })),
    ...tasks.flatMap(({ turns, minutes, proposed }, index): Step[] => [
      ...turns.map((turn): Step => ({ ...turn, kind: "turn", tasks: [index], scripted: minutes })),
      ...(review > 0
        ? [{ kind: "review" as const, start: proposed, end: proposed + review, tasks: [index], scripted: review }]
        : []),
    ]),
  ];
}

function lastBefore(steps: Step[], time: number): Step | undefined {
  return steps.filter(({ end }) => end <= time).sort((a, b) => b.end - a.end)[0];
}

/** The step whose end let this one start. Undefined if it started as soon as its task had been asked for. */
function causeOf(step: Step, steps: Step[], tasks: TaskTimes[]): Step | undefined {
  const isOf = (other: Step, indexes: number[]) => other.tasks.some((index) => indexes.includes(index));
  const task = tasks[step.tasks[0] ?? -1];
  if (step.kind !== "turn" || step.start !== task?.turns[0]?.start) {
    const causes = steps.filter((it) => isOf(it, step.tasks) || (it.kind === "check" && step.kind !== "review"));
    return lastBefore(causes, step.start);
  }
  const related = [...task.needs, ...task.overlaps.keys()];
  const freesJob = ({ kind, end }: Step) =>
    kind === "turn" && tasks.filter((it) => it.granted < end && end <= it.proposed).length >= jobs;
  const causes = steps.filter((it) => it.kind === "check" || isOf(it, related) || freesJob(it));
  const cause = lastBefore(causes, task.granted);
  return cause && cause.end > task.requested ? cause : undefined;
}

/** Walks back from the last landing, each time to the step that the present one waited for. */
export function ownMinutes(timeline: Timeline): number {
  const { tasks, end } = timeline;
  const steps = stepsOf(timeline);
  const last = steps.filter((step) => step.tasks.some((index) => tasks[index]?.landed === end));
  let own = end;
  for (let step = lastBefore(last, end); step; step = causeOf(step, steps, tasks)) own -= step.scripted;
  return own;
}
