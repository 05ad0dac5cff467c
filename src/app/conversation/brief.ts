import type { TurnAdapter } from "../../agents/adapter.js";
import { nextPrompt, workPrompt } from "../../agents/prompt.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import { describeOpen } from "../../model/describe/task.js";
import type { Usage } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { type Conversation, unheardMessages } from "../../model/task-parts/conversation.js";
import type { Reader } from "../../store/reader.js";
import { messageRequest } from "../commits/message.js";
import { historyOf } from "./history.js";

export interface Briefing {
  prompt: string;
  /** The conversation that the turn continues. */
  resumed?: Conversation;
  /** What the CLI last reported for that conversation, if it counts the usage of all turns together. */
  countedBefore?: Usage;
  /** The ids of the messages that the prompt has. */
  messages: string[];
}

/** A follow-up continues the conversation of the task that it follows, unless a turn is still running in that. */
async function ownerOfConversation(reader: Reader, task: Task): Promise<Task | undefined> {
  if (task.conversation) return task;
  const followed = task.follows === undefined ? undefined : await reader.task(task.follows);
  return followed && !followed.turn ? ownerOfConversation(reader, followed) : undefined;
}

/**
 * Decides what a turn is told. It resumes the task's conversation only if `adapter` is given and began that. `typed` has
 * the caller's own texts, with the secrets that the journal lacks.
 */
export async function brief(
  { repo, settings }: Context<"repo" | "settings">,
  task: Task,
  workspace: string,
  adapter: TurnAdapter | undefined,
  typed: { intent?: string; message?: string },
): Promise<Briefing> {
  const owner = adapter && (await ownerOfConversation(repo.store, task));
  const own = owner?.conversation?.agent === adapter?.name ? owner?.conversation : undefined;
  // Such an agent may go on working in the old folder, which can be another task's by now.
  const resumed = adapter?.isAcp && own?.workspace !== workspace ? undefined : own;
  const { said, unfinished, isBriefed, hasNewBase, conflicts, wishEnd } = await historyOf(repo.store, task);

  const { message } = typed;
  const stored = unheardMessages(task);
  const asTyped = stored.findLast(({ text }) => message !== undefined && text === redact(message));
  const news = {
    intent: typed.intent ?? task.intent,
    feedback: task.feedback ?? unfinished,
    note: task.turns === 0 && !asTyped ? message : undefined,
    messages: stored.map((it) => (it === asTyped ? { ...it, text: message as string } : it)),
    movedTo: resumed && resumed.workspace !== workspace ? workspace : undefined,
    hasNewBase,
    conflicts,
    wishEnd,
    history: resumed ? [] : said,
    commitRequest: messageRequest(settings, task),
    open: describeOpen(settings.rules),
  };
  return {
    prompt: resumed && isBriefed ? nextPrompt(task, news) : workPrompt(task, news),
    resumed,
    countedBefore: resumed && owner?.conversationUsage,
    messages: stored.map(({ id }) => id),
  };
}
