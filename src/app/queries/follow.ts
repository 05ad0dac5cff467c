import type { JournalEntry } from "../../model/outcome.js";
import type { Store } from "../../store/store.js";
import { journalEntry } from "../tasks/summary.js";

const pageSize = 500;

/** Yields every event after `afterSeq` in order, and then each new event until the signal aborts. */
export async function* followJournal(store: Store, afterSeq: number, signal: AbortSignal): AsyncIterable<JournalEntry> {
  for (let seq = afterSeq; !signal.aborted; ) {
    const events = await store.eventsAsStored({ afterSeq: seq, first: pageSize });
    yield* events.map(journalEntry);
    seq = events.at(-1)?.seq ?? seq;
    await store.nextChange(seq, signal).catch((error) => signal.aborted || Promise.reject(error));
  }
}
