import type { Usage } from "../outcome.js";
import { canBeTold, untoldReleases } from "../stack/facts.js";
import type { Task } from "../task.js";

/** A conversation that an agent CLI keeps, and can resume. */
export interface Conversation {
  /** The agent's name. */
  agent: string;
  /** The CLI's own id for it. */
  id: string;
  /** The folder in which its last turn ran. */
  workspace: string;
}

/** What a person has said to a task's agent. A task keeps it until a turn that heard it has finished. */
export interface Message {
  id: string;
  text: string;
  /** The agent's question, if the message is the answer. */
  answers?: string;
  /** It is from the agent that asked for the task, through `resume`. */
  isFromAgent?: true;
  /** It quotes comments on the task's pull request, and says so itself. */
  isFromForge?: true;
  /** The turn that is running has been given it. */
  heard?: boolean;
}

export function unheardMessages({ messages }: Task): Message[] {
  return messages?.filter(({ heard }) => !heard) ?? [];
}

/** Whether Ambit owes the task's agent a turn for a message, or for a parent that was released. */
export function owesTurn(task: Task): boolean {
  if (task.phase !== "held" && canBeTold(task) && untoldReleases(task).length > 0) return true;
  return task.agent !== undefined && unheardMessages(task).length > 0;
}

/** Whether a message keeps the task from landing. After a failed turn, a person may land the work as it is. */
export function waitsToBeHeard(task: Task): boolean {
  return owesTurn(task) && !task.lastTurn?.failure;
}

export function markHeard({ messages }: Task, ids: string[] = []): Message[] | undefined {
  return messages?.map((message) => (ids.includes(message.id) ? { ...message, heard: true } : message));
}

/** A turn that did not finish may not have acted on what it heard, so the next turn is told again. */
export function messagesAfterTurn(task: Task, hasFinished: boolean): Message[] | undefined {
  const left = hasFinished ? unheardMessages(task) : task.messages?.map(({ heard: _, ...message }) => message);
  return left?.length ? left : undefined;
}

/** The usage of one turn, for a CLI that reports the total of the conversation. */
export function usageSince(before: Usage | undefined, total: Usage): Usage {
  const tokens = ["inputTokens", "cachedTokens", "outputTokens"] as const;
  // A CLI that was killed may have lost its count, and begun again.
  if (!before || tokens.some((key) => total[key] < before[key])) return total;
  return {
    inputTokens: total.inputTokens - before.inputTokens,
    cachedTokens: total.cachedTokens - before.cachedTokens,
    outputTokens: total.outputTokens - before.outputTokens,
    ...(total.costUsd !== undefined && { costUsd: Math.max(0, total.costUsd - (before.costUsd ?? 0)) }),
  };
}
