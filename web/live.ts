import { useEffect, useState } from "preact/hooks";
import { Signal } from "./signal.js";

/** Fires whenever the journal may have new events. */
export const changed = new Signal(undefined);
export const connected = new Signal(true);

const retryMs = 2000;

/** Follows the journal from `seq` on. A hidden tab closes its stream, since a browser allows only six connections to a host. */
export function followEvents(seq: number): void {
  let after = seq;
  let stream: EventSource | undefined;
  const follow = () => {
    stream?.close();
    if (document.hidden) return;
    const opened = new EventSource(`/v1/events?after=${after}`);
    opened.onmessage = ({ lastEventId }) => {
      after = Number(lastEventId);
      changed.set(undefined);
    };
    opened.onopen = () => connected.set(true);
    opened.onerror = () => {
      opened.close();
      connected.set(false);
      // Make the pages reload their data. The error tells them whether the server is gone or has a new token.
      changed.set(undefined);
      setTimeout(follow, retryMs);
    };
    stream = opened;
  };
  document.addEventListener("visibilitychange", follow);
  connected.listen((isConnected) => isConnected && changed.set(undefined));
  follow();
}

export function useNow(everyMs = 1000): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
