// What `ambit logs` prints, a part at a time. Each log is read once, however often a page asks.

import { newId } from "../../../base/ids.js";
import type { Context } from "../../../context/context.js";
import type { ConversationPart } from "../../../model/board.js";
import type { LogEntry } from "../../../model/outcome.js";
import { findTask } from "../../tasks/find.js";
import { surroundingsOf } from "../now/scene.js";
import { TaskHistory } from "./history.js";
import { newEntries } from "./logs.js";
import { Transcript } from "./transcript.js";

const maxReadings = 12;
const maxEntryLength = 8000;
const maxPartLength = 100_000;

interface Reading {
  id: string;
  history: TaskHistory;
  transcript: Transcript;
  entries: LogEntry[];
  /** The read that is under way. Reads must not overlap. */
  latest: Promise<unknown>;
}

/** By task, with the one that was used last at the end. */
const readings = new Map<string, Reading>();

function readingOf(ctx: Context<"repo" | "settings">, task: string): Reading {
  const reading = readings.get(task) ?? {
    id: newId("r-"),
    history: new TaskHistory(ctx.repo.store),
    transcript: new Transcript(ctx, task),
    entries: [],
    latest: Promise.resolve(),
  };
  readings.delete(task);
  readings.set(task, reading);
  for (const old of [...readings.keys()].slice(0, -maxReadings)) readings.delete(old);
  return reading;
}

/** Long output is cut into entries, at the ends of lines where it has any. */
function* split(entry: LogEntry): Iterable<LogEntry> {
  const { text, kind } = entry;
  let start = 0;
  while (kind === "output" && text.length - start > maxEntryLength) {
    const piece = text.slice(start, start + maxEntryLength);
    const lineEnd = piece.lastIndexOf("\n");
    yield { ...entry, text: lineEnd < 0 ? piece : piece.slice(0, lineEnd) };
    start += lineEnd < 0 ? maxEntryLength : lineEnd + 1;
  }
  yield { ...entry, text: text.slice(start) };
}

/** Where the part begins that ends before the entry `end`. */
function startOfPart(entries: LogEntry[], end: number): number {
  let start = end;
  for (let length = 0; start > 0 && length < maxPartLength; )
    length += (entries[--start] as LogEntry).text.length + 100;
  return start;
}

/**
 * Gives the last part of a task's conversation, or with `before`, the part before that entry. It leaves out the
 * entries before `after`. Both numbers count only for the `reading` that they came from.
 */
export async function conversation(
  ctx: Context<"repo" | "settings" | "caller">,
  request: { task: string; reading?: string; after?: number; before?: number },
): Promise<ConversationPart> {
  const { repo } = ctx;
  const { id } = await findTask(ctx, request.task);
  const reading = readingOf(ctx, id);
  const { entries } = reading;
  reading.latest = reading.latest.then(async () => {
    const task = await repo.store.task(id);
    for (const entry of await newEntries(repo, { ...reading, task }, await surroundingsOf(repo, [task])))
      for (const piece of split(entry)) entries.push(piece);
  });
  await reading.latest.catch((error) => {
    readings.delete(id);
    throw error;
  });
  const { after = 0, before = entries.length } = request.reading === reading.id ? request : {};
  const end = Math.min(before, entries.length);
  const from = Math.min(end, Math.max(after, startOfPart(entries, end)));
  return { outcome: "ok", message: "", reading: reading.id, from, entries: entries.slice(from, end) };
}
