import { useState } from "preact/hooks";
import type { Decided } from "../../src/api/page-types.js";
import { type ApiError, asApiError } from "../api.js";
import { truncate } from "../format.js";
import { Signal, useSignal } from "../signal.js";
import { Icon } from "./icons.js";

type Toast = Pick<Decided, "outcome" | "message" | "notes">;

const toasts = new Signal<Toast[]>([]);
const successes: Toast["outcome"][] = ["ok", "granted", "proposed", "queued", "landed", "resolved", "unchanged"];

export function isSuccess({ outcome }: Toast): boolean {
  return successes.includes(outcome);
}

function dismiss(toast: Toast): void {
  toasts.set(toasts.value.filter((other) => other !== toast));
}

/** Shows the outcome of an action, whose card may be gone by then. A failure stays until it is dismissed. */
export function showToast(result: Toast): void {
  toasts.set([...toasts.value.slice(-2), result]);
  if (isSuccess(result)) setTimeout(() => dismiss(result), 8000);
}

export function useAction() {
  const [state, setState] = useState<{ busy?: string; error?: ApiError }>({});
  const run = async (name: string, work: () => Promise<unknown>) => {
    setState({ busy: name });
    await work().then(
      () => setState({}),
      (error) => setState({ error: asApiError(error) }),
    );
  };
  return { ...state, run };
}

export function Toasts() {
  return (
    <div class="toasts" role="log" aria-label="Outcomes">
      {useSignal(toasts).map((toast) => (
        <div key={toast} class={`toast ${isSuccess(toast) ? "green" : "amber"}`}>
          <Icon name={isSuccess(toast) ? "check" : "alert"} />
          <p class="prose grow">{truncate([toast.message, ...(toast.notes ?? [])].join("\n"), 700)}</p>
          <button type="button" class="quiet" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            <Icon name="cross" />
          </button>
        </div>
      ))}
    </div>
  );
}
