import type { Repo } from "../../context/repo.js";
import type { Notice } from "../../model/outcome.js";
import { hasEnded, hasUnreadNotices, pendingHandOvers } from "../../model/task.js";
import { type Message, unheardMessages } from "../../model/task-parts/conversation.js";
import { markGiven } from "../../store/cards.js";

/** An agent CLI may cut off a long reply of a hook. */
const maxMessageBytes = 8000;

/** The first messages that fit into a hook's reply. The others wait for a later call, or for the next turn. */
function thoseThatFit(messages: Message[]): Message[] {
  let bytes = 0;
  return messages.filter(({ text }) => {
    bytes += Buffer.byteLength(text);
    return bytes <= maxMessageBytes;
  });
}

/** Returns the notices that a task's holder has not seen. A hand-over counts as delivered only if `reachesAgent`, and a person's message is returned only then. */
export async function takeNotices(repo: Repo, id: string, reachesAgent: boolean): Promise<Notice[]> {
  const found = await repo.store.get("tasks", id);
  if (!found || !hasUnreadNotices(found)) return [];
  return repo.transact(async (tx) => {
    const task = await tx.task(id);
    const asks = task.asks.filter(({ told }) => !told);
    const handOvers = hasEnded(task) ? [] : pendingHandOvers(task);
    const answer = reachesAgent ? task.answer : undefined;
    const messages = reachesAgent ? thoseThatFit(unheardMessages(task)) : [];
    if (messages.length > 0) await tx.append(id, "message.heard", { ids: messages.map((message) => message.id) });
    if (asks.length > 0) await tx.append(id, "asks.told", {});
    if (answer !== undefined) await tx.append(id, "answer.told", {});
    if (reachesAgent)
      await markGiven(
        tx,
        id,
        handOvers.map((handOver) => handOver.id),
      );
    return [
      ...asks.map(({ from, intent, path }): Notice => ({ kind: "asked", from, intent, path })),
      ...handOvers.map(({ from, intent }): Notice => ({ kind: "handed-over", from, intent })),
      ...(answer === undefined ? [] : [{ kind: "answered" as const, from: "a person", intent: answer }]),
      ...messages.map(
        ({ text, answers }): Notice => ({ kind: answers ? "answered" : "told", from: "a person", intent: text }),
      ),
    ];
  });
}
