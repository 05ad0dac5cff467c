import { useEffect, useState } from "preact/hooks";
import type { Input, Reply, Route } from "../src/api/page-types.js";
import { type ApiError, asApiError, call } from "./api.js";
import { Signal } from "./signal.js";

/** Fires whenever the journal may have new events. */
export const changed = new Signal(undefined);
export const connected = new Signal(true);

const retryMs = 2000;
const minIntervalMs = 100;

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

export interface Loaded<Data> {
  data?: Data;
  error?: ApiError;
}

interface RefreshOptions {
  /** How often to poll. Leases, logs and workspaces can change without an event. */
  everyMs?: number;
  /** False for a reply that is too expensive to reload after every event. */
  onEvents?: boolean;
  /** The reply is reloaded when this value changes. */
  version?: unknown;
}

/** A route's reply, kept up to date. At most one request runs at a time, however many events arrive. */
export function useLive<Key extends Route>(
  route: Key,
  input: Input<Key>,
  refresh: RefreshOptions = {},
): Loaded<Reply<Key>> {
  const { everyMs = 30_000, onEvents = true, version } = refresh;
  const key = JSON.stringify([route, input]);
  const [state, setState] = useState<Loaded<Reply<Key>> & { key?: string }>({});
  useEffect(() => {
    let [isStale, isLoading, isStopped] = [false, false, false];
    const load = async () => {
      isStale = true;
      if (isLoading) return;
      isLoading = true;
      while (isStale && !isStopped) {
        isStale = false;
        await call(route, input).then(
          (data) => isStopped || setState({ key, data }),
          (error) => isStopped || setState((old) => ({ ...(old.key === key && old), key, error: asApiError(error) })),
        );
        await new Promise((resolve) => setTimeout(resolve, minIntervalMs));
      }
      isLoading = false;
    };
    const timer = setInterval(() => document.hidden || load(), everyMs);
    const stop = onEvents ? changed.listen(() => void load()) : undefined;
    void load();
    return () => {
      isStopped = true;
      clearInterval(timer);
      stop?.();
    };
  }, [key, everyMs, onEvents, version]);
  return state.key === key ? state : {};
}

export function useNow(everyMs = 1000): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
