import { pause } from "../../../base/timing.js";
import type { Context } from "../../../context/context.js";
import type { Status } from "../../../model/outcome.js";
import { recover } from "../../tasks/recover.js";
import { readStatus } from "../status.js";

const tickMs = 500;

/** A process that dies writes no event, so the journal is also read after this many ticks without one. */
const ticksPerRead = 6;

/** Reports the status at once, and then whenever it differs, until the signal aborts. Returns the last one. */
export async function watchStatus(ctx: Context, request: { all?: boolean }): Promise<Status> {
  const { repo, signal, output } = ctx;
  let seq = await repo.store.lastSeq();
  let read = await readStatus(ctx, request);
  for (let tick = 1, shown = ""; ; tick++) {
    const status = read.now();
    // A lease is renewed every few seconds, which is no news.
    const key = JSON.stringify(status, (name, value) => (name === "leaseExpiresAt" ? undefined : value));
    if (key !== shown) output.progress({ kind: "status", text: "", status });
    shown = key;
    try {
      await pause(tickMs, signal);
      if (tick % ticksPerRead === 0) await recover(ctx);
      const latest = await repo.store.lastSeq();
      if (latest !== seq || tick % ticksPerRead === 0) read = await readStatus(ctx, request, read);
      seq = latest;
    } catch (error) {
      if (signal.aborted) return status;
      throw error;
    }
  }
}
