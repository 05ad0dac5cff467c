import { adapterOf } from "../../agents/adapters.js";
import type { Output } from "../../context/output.js";
import type { Settings } from "../../context/settings.js";
import { type Concern, describeConcern } from "../../model/concerns.js";
import { canBeTold, releaseConcerns } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { describeRegion } from "../../scope/describe.js";

function refusals({ refused = [] }: Task): Concern[] {
  return refused.length > 0 ? [{ kind: "widen-refused", paths: refused.map(describeRegion) }] : [];
}

export function denials({ denied }: Task): Concern[] {
  return denied ? [{ kind: "calls-denied", calls: denied.calls }] : [];
}

/** The concerns that are known when a task is frozen. A built-in agent exits with 0 even if it could not finish. */
export function concernsAtFreeze({ config }: Settings, task: Task): Concern[] {
  const hasAdapter = adapterOf(config, task.agent?.name) !== undefined;
  // A task that is behind is held once it has been carried, so that the person reads it without its parent's work.
  const isUntold = !canBeTold(task) && !task.isBehind;
  return [...(hasAdapter ? refusals(task) : []), ...denials(task), ...(isUntold ? releaseConcerns(task) : [])];
}

/** Says what a task asked for and never got, unless its card already does. */
export function noteRefusals(output: Output, task: Task): void {
  for (const concern of [...refusals(task), ...denials(task)])
    if (!task.concerns?.some(({ kind }) => kind === concern.kind))
      output.note(`${task.id} ${describeConcern(concern)}.`);
}
