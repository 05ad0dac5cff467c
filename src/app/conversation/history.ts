import type { Said } from "../../agents/prompt.js";
import type { Event } from "../../model/events.js";
import type { WishEnd } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import type { PreparedConflict } from "../../model/task-state.js";
import type { Reader } from "../../store/reader.js";

/** How many earlier tasks of a chain of follow-ups are read. */
const maxFollowed = 5;

export interface History {
  /** What the task's agents and people have said, oldest first, without the messages that are still due. */
  said: Said[];
  /** Why the last turns were started, if none of them finished. */
  unfinished?: string;
  /** Whether a turn of this task has finished in its present conversation, which then holds the whole prompt. */
  isBriefed: boolean;
  /** The work was carried to another base since a turn last finished. */
  hasNewBase?: boolean;
  /** What such a carry left unresolved. */
  conflicts?: PreparedConflict[];
  /** How a wait for paths has ended since a turn last finished. */
  wishEnd?: WishEnd;
}

function saidIn(event: Event, due: Set<string | undefined>): Said[] {
  switch (event.type) {
    case "message.sent":
      return due.has(event.data.id)
        ? []
        : [{ kind: event.data.isFromForge ? "review" : "message", text: event.data.text }];
    case "task.resumed":
      return event.data.message && !due.has(event.data.messageId)
        ? [{ kind: event.actor.kind === "agent" ? "agent-message" : "message", text: event.data.message }]
        : [];
    case "task.held":
      return event.data.question ? [{ kind: "question", text: event.data.question }] : [];
    case "turn.ended":
      return event.data.answer ? [{ kind: "closing-words", text: event.data.answer }] : [];
    default:
      return [];
  }
}

async function saidBefore(reader: Reader, follows: string | undefined, depth: number): Promise<Said[]> {
  if (follows === undefined || depth === 0) return [];
  const task = await reader.task(follows);
  return [
    ...(await saidBefore(reader, task.follows, depth - 1)),
    { kind: "intent", text: task.intent },
    ...(await reader.events({ subject: follows })).flatMap((event) => saidIn(event, new Set())),
  ];
}

/** Reads a task's earlier turns from the journal. A first turn costs no query, unless the task follows another. */
export async function historyOf(reader: Reader, task: Task): Promise<History> {
  const history: History = { said: await saidBefore(reader, task.follows, maxFollowed), isBriefed: false };
  const due = new Set(task.messages?.map(({ id }) => id));
  for (const event of task.turns > 0 ? await reader.events({ subject: task.id }) : []) {
    history.said.push(...saidIn(event, due));
    if (event.type === "repair.started" || event.type === "task.resumed")
      history.unfinished = event.data.feedback ?? history.unfinished;
    if (event.type === "task.carried" && event.data.work) {
      history.hasNewBase = true;
      history.conflicts = event.data.conflicts;
    }
    if (event.type === "turn.ended" && !event.data.failure) history.hasNewBase = false;
    if (event.type === "wish.ended") history.wishEnd = event.data;
    if (event.type === "conversation.started") history.isBriefed = false;
    if (event.type === "turn.ended" && !event.data.failure) history.isBriefed = true;
    if (event.type === "scope.checked" || (event.type === "turn.ended" && !event.data.failure))
      history.unfinished = history.conflicts = history.wishEnd = undefined;
  }
  return history;
}
