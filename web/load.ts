// The one way to load. Show the result with `Await`.

import { useEffect, useState } from "preact/hooks";
import type { Input, Reply } from "../src/api/page-types.js";
import { type ApiError, asApiError, call, type Query } from "./api.js";
import { changed, connected } from "./live.js";

const minIntervalMs = 100;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export interface Loaded<Data> {
  data?: Data;
  /** Set beside `data` if the latest refresh has failed. */
  error?: ApiError;
  reload?(): void;
}

interface Refresh {
  /** How often to poll. Leases, logs and workspaces can change without an event. */
  everyMs?: number;
  /** Whether to load again after every event. */
  onEvents?: boolean;
  /** How long to wait after an event, so that what matters more is answered first. */
  delayMs?: number;
  /** The data is loaded again when this value changes. The old data stays until then. */
  version?: unknown;
}

/**
 * Loads once for each `key`, and again as `refresh` says. At most one load runs at a time. One that got no reply is
 * repeated when the server is back.
 */
export function useLoad<Data>(key: string, load: () => Promise<Data>, refresh: Refresh = {}): Loaded<Data> {
  const { everyMs, onEvents, delayMs, version } = refresh;
  const [state, setState] = useState<Loaded<Data> & { key?: string }>({});
  const [tries, setTries] = useState(0);
  useEffect(() => {
    let [isStale, isLoading, isStopped, hasFailed] = [false, false, false, false];
    const update = async (waitMs?: number) => {
      isStale = true;
      if (isLoading) return;
      isLoading = true;
      if (waitMs) await pause(waitMs);
      while (isStale && !isStopped) {
        [isStale, hasFailed] = [false, false];
        try {
          const data = await load();
          if (!isStopped) setState({ key, data });
        } catch (error) {
          hasFailed = true;
          if (!isStopped) setState((old) => ({ ...(old.key === key && old), key, error: asApiError(error) }));
        }
        await pause(delayMs ?? minIntervalMs);
      }
      isLoading = false;
    };
    const timer = everyMs === undefined ? undefined : setInterval(() => document.hidden || update(), everyMs);
    const stop = onEvents
      ? changed.listen(() => update(delayMs))
      : connected.listen((is) => is && hasFailed && update());
    void update();
    return () => {
      isStopped = true;
      clearInterval(timer);
      stop();
    };
  }, [key, everyMs, onEvents, version, tries]);
  return { ...(state.key === key && state), reload: () => setTries(tries + 1) };
}

/** A route's reply, kept up to date: by default after every event, and twice a minute. */
export function useLive<Key extends Query>(route: Key, input: Input<Key>, refresh: Refresh = {}): Loaded<Reply<Key>> {
  const { everyMs = 30_000, onEvents = true } = refresh;
  return useLoad(JSON.stringify([route, input]), () => call(route, input), { ...refresh, everyMs, onEvents });
}
