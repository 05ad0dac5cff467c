// The one way to change something. An action ends with its real outcome, however long that takes, and also if its
// reply is lost or the server is restarted.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Decided, Input, Reply } from "../src/api/page-types.js";
import { ApiError, asApiError, type Command, type Received, receive, request } from "./api.js";
import { changed } from "./live.js";
import { dismissToast, showToast, type Toast } from "./parts/toasts.js";

const pollMs = 700;
const noReply = "The server has not replied. The outcome appears here when it does.";

/**
 * Sends a command, and resolves with its final reply. It shows nothing. `onPending` hears why there is no outcome yet.
 * The command is never sent twice: after a lost reply, the server is asked what became of it.
 */
export async function send<Key extends Command>(
  route: Key,
  input: Input<Key>,
  onPending?: (message: string, isUnderWay: boolean) => void,
): Promise<Reply<Key>> {
  const key = crypto.randomUUID();
  let next: Promise<Received<Reply<Key>>> = request(route, input, { "Idempotency-Key": key });
  try {
    for (let told = ""; ; next = receive(`/v1/actions/${key}`)) {
      const reply = await next.catch((error) => (error instanceof ApiError ? Promise.reject(error) : undefined));
      if (reply?.isFinal) return reply.data;
      const message = reply?.data.message ?? noReply;
      if (message !== told) onPending?.(message, reply !== undefined);
      told = message;
      await new Promise((resolve) => setTimeout(resolve, pollMs));
    }
  } finally {
    changed.set(undefined);
  }
}

type Deciding = { [Key in Command]: Reply<Key> extends Decided ? Key : never }[Command];

/**
 * `send`, with the progress and the outcome in a toast, which outlives the button. A refusal is thrown. `onUnderWay`
 * hears that the server has begun something that takes long.
 */
export async function act<Key extends Deciding>(
  route: Key,
  input: Input<Key>,
  onUnderWay?: () => void,
): Promise<Reply<Key>> {
  let pending: Toast | undefined;
  const onPending = (message: string, isUnderWay: boolean) => {
    if (isUnderWay) onUnderWay?.();
    pending = showToast({ outcome: "pending", message }, pending);
  };
  const result = await send(route, input, onPending).finally(() => dismissToast(pending));
  showToast(result as Decided);
  return result;
}

/**
 * Runs a component's actions. `busy` names the one that is running. Show `error` with `Problem`: if the component is
 * gone by then, the error becomes a toast.
 */
export function useAction() {
  const [state, setState] = useState<{ busy?: string; error?: ApiError }>({});
  const isShown = useRef(true);
  useEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );
  const run = async (name: string, work: () => Promise<unknown>) => {
    setState({ busy: name });
    try {
      await work();
      setState({});
    } catch (thrown) {
      const error = asApiError(thrown);
      if (isShown.current) setState({ error });
      else showToast({ outcome: "error", message: error.message, notes: error.hints });
    }
  };
  return { ...state, run };
}
