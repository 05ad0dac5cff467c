import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import type { Service } from "../api/service.js";
import { followJournal } from "../app/queries/follow.js";
import { UserError } from "../base/errors.js";

const pulseMs = 2000;

export async function streamEvents(c: Context, service: Service): Promise<Response> {
  const { store } = service.repository;
  const given = c.req.header("Last-Event-ID") ?? c.req.query("after");
  if (given !== undefined && !/^\d{1,15}$/.test(given))
    throw new UserError("usage", "The sequence number to resume from must be a whole number.", [
      "Give the id of the last event that you got, or leave it out to get only new events.",
    ]);
  const after = given === undefined ? await store.lastSeq() : Number(given);
  return streamSSE(c, async (stream) => {
    const disconnected = new AbortController();
    stream.onAbort(() => disconnected.abort());
    await stream.write("retry: 1000\n\n");
    // A server that is suspended keeps its connections open. Only the lack of a pulse shows it.
    const beat = () => stream.writeSSE({ event: "pulse", data: "" });
    const pulse = c.req.query("pulse") === "true" ? setInterval(beat, pulseMs) : undefined;
    stream.onAbort(() => clearInterval(pulse));
    for await (const entry of followJournal(store, after, disconnected.signal))
      await stream.writeSSE({ id: String(entry.seq), data: JSON.stringify(entry) });
  });
}
