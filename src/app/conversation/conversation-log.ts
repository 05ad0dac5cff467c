import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import type { TurnAdapter } from "../../agents/adapter.js";
import type { AgentResult } from "../../agents/run.js";
import { redact } from "../../base/redact.js";
import type { Repo } from "../../context/repo.js";
import type { Task, TurnEnd } from "../../model/task.js";
import { usageSince } from "../../model/task-parts/conversation.js";
import type { Briefing } from "./brief.js";

const maxClosingLength = 8000;

/** Closing words end with what matters most, such as a question, so a long text loses its beginning. */
function closingWords(answer: string | undefined): string | undefined {
  const text = redact(stripVTControlCharacters(answer ?? ""))
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .trim();
  return text.length > maxClosingLength ? `…${[...text].slice(-maxClosingLength).join("")}` : text || undefined;
}

/** Keeps the journal's record of a task's conversation during one turn. */
export class ConversationLog {
  private readonly repo: Repo;
  private readonly task: Task;
  private readonly workspace: string;
  private readonly adapter?: TurnAdapter;
  private readonly briefing: Briefing;
  private id?: string;
  private writing?: Promise<void>;

  constructor(repo: Repo, task: Task, workspace: string, adapter: TurnAdapter | undefined, briefing: Briefing) {
    this.repo = repo;
    this.task = task;
    this.workspace = workspace;
    this.adapter = adapter;
    this.briefing = briefing;
  }

  /** Stores the id at once, so that a turn that is cut off can be resumed. */
  record(id: string): void {
    const { repo, task, workspace, adapter } = this;
    this.id = id;
    if (!adapter || (task.conversation?.id === id && task.conversation.workspace === workspace)) return;
    const conversation = { agent: adapter.name, id, workspace };
    this.writing = repo
      .transact(async (tx) => {
        // The write guard may have stored it already.
        if (!isDeepStrictEqual((await tx.task(task.id)).conversation, conversation))
          await tx.append(task.id, "conversation.started", conversation);
      })
      // Without the id, the next turn gets the history.
      .catch(() => {});
  }

  async recorded(): Promise<void> {
    await this.writing;
  }

  /** Whether the CLI gave up before it had opened the conversation that it was to resume. */
  isGone({ guard, stopped }: Task, { failure, signal, timedOut }: AgentResult): boolean {
    const hasOpened = this.id !== undefined || guard !== undefined;
    return (
      this.briefing.resumed !== undefined && failure !== undefined && !(hasOpened || stopped || signal || timedOut)
    );
  }

  endOfTurn(
    { guard, conversation }: Task,
    result: AgentResult,
  ): Pick<TurnEnd, "answer" | "usage" | "conversationUsage"> {
    const { adapter, briefing } = this;
    const answer = closingWords(result.answer ?? result.lastLines);
    const before = conversation?.id === briefing.resumed?.id ? briefing.countedBefore : undefined;
    if (adapter?.isAcp && result.usage?.costUsd) {
      const [total, earlier] = [result.usage.costUsd, before?.costUsd ?? 0];
      // An agent may begin to count again when it is started.
      const costUsd = total < earlier ? total : total - earlier;
      return { answer, usage: { ...result.usage, costUsd }, conversationUsage: result.usage };
    }
    if (result.usage && !adapter?.countsEarlierTurns) return { answer, usage: result.usage };
    // A transcript always covers the whole conversation.
    const total = result.usage ?? (guard?.transcript ? adapter?.transcriptUsage?.(guard.transcript) : undefined);
    return { answer, usage: total && usageSince(before, total), conversationUsage: total };
  }
}
