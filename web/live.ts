import { useEffect, useState } from "preact/hooks";
import { Signal } from "./signal.js";

/** Fires whenever the journal may have new events. */
export const changed = new Signal(undefined);
export const connected = new Signal(true);

const retryMs = 2000;
/** The server sends a pulse every two seconds. */
const maxSilenceMs = 7000;

/**
 * Follows the journal from `seq` on. A browser allows only six connections to a host, so a hidden tab closes its
 * stream. One tab keeps it, for the count in its title and for notifications.
 */
export function followEvents(seq: number): void {
  let [after, isKeeper] = [seq, false];
  let stream: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const later = (work: () => void, ms: number) => {
    clearTimeout(timer);
    timer = setTimeout(work, ms);
  };
  const lose = () => {
    stream?.close();
    connected.set(false);
    // Make the pages reload their data. The error tells them whether the server is gone or has signed them out.
    changed.set(undefined);
    later(follow, retryMs);
  };
  const hear = () => later(lose, maxSilenceMs);
  const follow = () => {
    stream?.close();
    clearTimeout(timer);
    if (document.hidden && !isKeeper) return;
    stream = new EventSource(`/v1/events?after=${after}&pulse=true`);
    stream.onmessage = ({ lastEventId }) => {
      after = Number(lastEventId);
      changed.set(undefined);
    };
    stream.onopen = () => {
      hear();
      connected.set(true);
      changed.set(undefined);
    };
    stream.addEventListener("pulse", hear);
    stream.onerror = lose;
    hear();
  };
  document.addEventListener("visibilitychange", follow);
  follow();
  void navigator.locks.request("ambit:events", () => {
    isKeeper = true;
    if (document.hidden) follow();
    return new Promise(() => {});
  });
}

export function useNow(everyMs = 1000): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
