import type { Repo } from "../../../context/repo.js";
import { isElsewhere } from "../../../model/machines.js";
import { nextStep } from "../../../model/phases.js";
import { runsInBackground } from "../../../model/stack/facts.js";
import { hasEnded, type Task } from "../../../model/task.js";

/** Whether a carry was cut off, so that the workspace shows files which are no longer the task's work. */
export function isHalfCarried({ hasOldFiles, reconciliation, workspace }: Task): boolean {
  return Boolean(hasOldFiles && workspace && !reconciliation);
}

/** Whether a child has a step to take, and neither a command nor the supervisor has the task. */
export function needsTending({ team }: Pick<Repo, "team">, task: Task): boolean {
  const { isLeftToStack, background, supervisor, turn, halt } = task;
  if (!isLeftToStack || background || supervisor || turn || hasEnded(task) || isElsewhere(task, team)) return false;
  if (halt?.outcome) return false;
  if (isHalfCarried(task)) return true;
  const step = nextStep(task);
  return step === "follow" || (runsInBackground(task) && !["report", "await-verdict"].includes(step));
}

/** The calls that have learnt from the forge that a child must follow its parent. Even a query then sets that going. */
export const foundChildBehind = new WeakSet<Repo>();
