import { useEffect, useState } from "preact/hooks";
import type { Input, Reply, Route } from "../src/api/page-types.js";
import { asRefusal, call, type Refusal } from "./api.js";
import { Signal } from "./signal.js";

/** Set whenever the journal may have grown. */
export const changed = new Signal(undefined);
export const connected = new Signal(true);

const retryMs = 2000;
const restMs = 100;

/** Follows the journal from `seq` on. A hidden tab lets go of its stream, since a browser allows only six to a host. */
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
      // The pages find out why: the server is gone, or has a new token.
      changed.set(undefined);
      setTimeout(follow, retryMs);
    };
    stream = opened;
  };
  document.addEventListener("visibilitychange", follow);
  connected.listen((isBack) => isBack && changed.set(undefined));
  follow();
}

export interface Loaded<Data> {
  data?: Data;
  error?: Refusal;
}

interface Pace {
  /** A lease's renewal, a log and a workspace change with no event. */
  everyMs?: number;
  /** False for what costs too much to ask for at every event. */
  onEvents?: boolean;
  /** It is asked for again when this changes. */
  version?: unknown;
}

/** A route's reply, kept up to date. At most one request is under way, however many events come. */
export function useLive<Key extends Route>(route: Key, input: Input<Key>, pace: Pace = {}): Loaded<Reply<Key>> {
  const { everyMs = 30_000, onEvents = true, version } = pace;
  const key = JSON.stringify([route, input]);
  const [state, setState] = useState<Loaded<Reply<Key>> & { key?: string }>({});
  useEffect(() => {
    let [isStale, isLoading, isOver] = [false, false, false];
    const load = async () => {
      isStale = true;
      if (isLoading) return;
      isLoading = true;
      while (isStale && !isOver) {
        isStale = false;
        await call(route, input).then(
          (data) => isOver || setState({ key, data }),
          (error) => isOver || setState((old) => ({ ...(old.key === key && old), key, error: asRefusal(error) })),
        );
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      isLoading = false;
    };
    const timer = setInterval(() => document.hidden || load(), everyMs);
    const stop = onEvents ? changed.listen(() => void load()) : undefined;
    void load();
    return () => {
      isOver = true;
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
