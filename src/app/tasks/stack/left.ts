import type { Repo } from "../../../context/repo.js";
import { isElsewhere } from "../../../model/machines.js";
import { nextStep } from "../../../model/phases.js";
import { hasEnded, type Task } from "../../../model/task.js";

/** Whether a child has a step to take, and neither a command nor the supervisor has the task. */
export function needsTending({ team }: Pick<Repo, "team">, task: Task): boolean {
  const { isLeftToStack, background, supervisor, turn, agent } = task;
  if (!isLeftToStack || background || supervisor || turn || hasEnded(task) || isElsewhere(task, team)) return false;
  const step = nextStep(task);
  return (
    step === "follow" || (agent !== undefined && !agent.interactive && !["report", "await-verdict"].includes(step))
  );
}
