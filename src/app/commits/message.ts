// Where a task's commit message comes from: `-m`, the agent's own commits, or its closing words.

import { adapterOf } from "../../agents/adapters.js";
import { askForMessage, howToGiveMessage } from "../../agents/commit-request.js";
import { UserError } from "../../base/errors.js";
import { shortHash } from "../../base/ids.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import type { Settings } from "../../context/settings.js";
import { cleanMessage, keepingReferences } from "../../landing/message-text.js";
import type { Actor, Option } from "../../model/outcome.js";
import { hasEnded, type Task } from "../../model/task.js";
import type { CommitMessage } from "../../model/task-parts/commit-message.js";
import type { Transaction } from "../../store/transaction.js";
import { option, taskOption } from "../tasks/options.js";

const maxLength = 100_000;

function hasAdapter({ config }: Settings, { agent }: Task): boolean {
  return adapterOf(config, agent?.name) !== undefined;
}

/** Whether what the agent writes becomes the message. After a rejection it does, whoever wrote the one before. */
export function takesAgentMessage(settings: Settings, task: Task): boolean {
  const { source, state } = task.commitMessage ?? {};
  if (state === "rejected") return true;
  if ((source === "person" || source === "agent") && state !== "used") return false;
  return (settings.config.commit.message ?? (hasAdapter(settings, task) ? "agent" : "intent")) === "agent";
}

/** The paragraph of a prompt that asks for a message, if the agent is to write one. */
export function messageRequest(settings: Settings, task: Task): string | undefined {
  if (!takesAgentMessage(settings, task)) return undefined;
  const { text, state } = task.commitMessage ?? {};
  const canSayIt = hasAdapter(settings, task) && !task.agent?.interactive;
  if (state === "rejected")
    return canSayIt
      ? `End your last reply with a new commit message for the whole change, ${howToGiveMessage}. For the style, see \`git log -10\`.`
      : 'Give a new commit message for the whole change, with: git commit --allow-empty -m "MESSAGE"';
  if (canSayIt) return askForMessage(state === "used" ? undefined : text);
  return "If you commit, the messages of your commits are used. Write them in the style of `git log -10`.";
}

export function stored(text: string): string {
  return cleanMessage(redact(text)).slice(0, maxLength).trim();
}

export function written(task: Task, text: string, source: CommitMessage["source"]): CommitMessage {
  const { commits, mark, text: before } = task.commitMessage ?? {};
  return {
    text,
    source,
    turn: task.turns,
    commits,
    mark: source === "person" || text === before ? mark : shortHash(text),
  };
}

/** Reads the value of `-m`. */
export function givenMessage(text: string, { kind }: Actor): CommitMessage {
  const cleaned = stored(text);
  if (cleaned) return { text: cleaned, source: kind };
  throw new UserError("usage", "The commit message has nothing but Ambit's own trailers or control characters.", [
    "Give a subject line. Ambit adds its trailer by itself.",
  ]);
}

/** For `-m` on `land` and `propose`. */
export function setMessage({ repo, caller }: Context<"repo" | "caller">, id: string, given: string): Promise<void> {
  const { text = "", source } = givenMessage(given, caller.actor);
  return repo.transact(async (tx) => {
    const task = await tx.task(id);
    const before = task.commitMessage;
    if (before?.text === text || task.phase === "released") return;
    if (task.phase === "landing")
      throw new UserError("task-busy", `${id} is in the queue, so its commit message was not changed.`, [
        `Take it out first, which keeps its work: ambit stop ${id}`,
      ]);
    if (source === "agent" && before?.source === "person" && !before.state)
      throw new UserError(
        "person-only",
        `A person gave the commit message of ${id}, and an agent may not replace it.`,
        ["Run the command again without -m."],
      );
    await tx.append(id, "commit-message.set", written(task, text, source));
  });
}

/** What to do about a message that the hook rejects. */
export function rewordOptions({ id, agent }: Task): Option[] {
  return [
    option("reword", ["land", id, "-m", "MESSAGE"], "Land it with another message"),
    ...(agent ? [taskOption("resume", id, "Have its agent write another")] : []),
  ];
}

/** Records the message from an agent's closing words, at the end of its turn. */
export async function takeSaidMessage(tx: Transaction, settings: Settings, id: string, said?: string): Promise<void> {
  const text = said && stored(said);
  if (!text) return;
  const task = await tx.task(id);
  if (hasEnded(task) || task.phase === "landing" || !takesAgentMessage(settings, task)) return;
  const { text: before, state } = task.commitMessage ?? {};
  // The hook may have rejected a trailer, and a used message has closed its issues.
  await tx.append(
    id,
    "commit-message.set",
    written(task, before && !state ? keepingReferences(text, before) : text, "words"),
  );
}
