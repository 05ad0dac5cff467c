import { utimesSync } from "node:fs";
import { attempt } from "../../base/attempt.js";
import { statOf } from "../../base/files.js";
import { pause, pollDelayAfter, withHeartbeat } from "../../base/timing.js";
import { tryLock } from "../../store/mutex.js";

export interface Turns {
  /** The start of the lock files' paths. */
  locks: string;
  atOnce: number;
  signal: AbortSignal;
  /** Called once, if the turn does not come at once. */
  onWait(): void;
  /** A holder that gives no sign of life for this long is taken to be suspended, and no longer counts. */
  silenceMs?: number;
}

const maxPollMs = 200;

/** Runs `work` when fewer than `atOnce` others have a turn, in any process. A turn ends when its holder dies. */
export async function withTurn<T>(turns: Turns, work: () => Promise<T>): Promise<T> {
  const { locks, atOnce, signal, onWait, silenceMs = 15_000 } = turns;
  const began = performance.now();
  const signs = new Map<string, { mark?: number; seenAt: number }>();
  const isAlive = (file: string) => {
    const [last, mark] = [signs.get(file), statOf(file)?.mtimeMs];
    if (last && last.mark === mark) return performance.now() - last.seenAt < silenceMs;
    signs.set(file, { mark, seenAt: performance.now() });
    return true;
  };
  for (let isFirst = true; ; isFirst = false) {
    signal.throwIfAborted();
    for (let place = 1, holders = 0; holders < atOnce; place++) {
      const file = `${locks}.${place}`;
      const unlock = tryLock(file);
      // This does not open the file, which would end the lock.
      const giveSign = async () => attempt(() => utimesSync(file, new Date(), new Date()));
      if (unlock) return withHeartbeat(silenceMs / 15, giveSign, work).finally(unlock);
      if (isAlive(file)) holders++;
    }
    if (isFirst) onWait();
    await pause(Math.min(maxPollMs, pollDelayAfter(performance.now() - began)), signal);
  }
}
