import type { Task } from "../task.js";

/** What a task has taken in from its pull request. */
export interface PullNews {
  /** The comments that its agent has been given. */
  remarks: string[];
  /** The last commit whose failure in CI has been dealt with. */
  failedHead?: string;
  /** How many turns comments have caused. */
  turns: number;
}

export type PullHeard = Pick<PullNews, "remarks" | "failedHead">;

export function afterHearing({ pullNews: before }: Task, { remarks, failedHead }: PullHeard): PullNews {
  return {
    remarks: [...(before?.remarks ?? []), ...remarks],
    failedHead: failedHead ?? before?.failedHead,
    turns: (before?.turns ?? 0) + Number(remarks.length > 0),
  };
}

/** Whether a task only waits for its pull request, and has an agent that can take a turn with nobody at the terminal. */
export function canAnswerPull(task: Task): boolean {
  const { agent, review, phase } = task;
  // A plain command may not read its prompt, and would only repeat its work.
  const readsPrompt =
    agent !== undefined && !agent.interactive && (agent.name !== undefined || Boolean(agent.repairTurns));
  const isBusy = task.supervisor || task.turn || task.due || task.stopped || task.isBehind || task.isBranchVoid;
  return phase === "in-review" && readsPrompt && !isBusy && !review?.mergedInto && !review?.isClosed;
}
