import { useState } from "preact/hooks";
import type { Decided } from "../../src/api/page-types.js";
import { asRefusal, type Refusal } from "../api.js";
import { brief } from "../format.js";
import { Signal, useSignal } from "../signal.js";
import { Icon } from "./icons.js";

type Toast = Pick<Decided, "outcome" | "message" | "notes">;

const toasts = new Signal<Toast[]>([]);
const successes: Toast["outcome"][] = ["ok", "granted", "proposed", "landed", "resolved", "unchanged"];

export function wentWell({ outcome }: Toast): boolean {
  return successes.includes(outcome);
}

function dismiss(toast: Toast): void {
  toasts.set(toasts.value.filter((other) => other !== toast));
}

/** The card that was answered is gone by the time that its outcome comes. Bad news stays until it is dismissed. */
export function announce(result: Toast): void {
  toasts.set([...toasts.value.slice(-2), result]);
  if (wentWell(result)) setTimeout(() => dismiss(result), 8000);
}

export function useAction() {
  const [state, setState] = useState<{ busy?: string; error?: Refusal }>({});
  const run = async (name: string, work: () => Promise<unknown>) => {
    setState({ busy: name });
    await work().then(
      () => setState({}),
      (error) => setState({ error: asRefusal(error) }),
    );
  };
  return { ...state, run };
}

export function Toasts() {
  return (
    <div class="toasts" role="log" aria-label="Outcomes">
      {useSignal(toasts).map((toast) => (
        <div key={toast} class={`toast ${wentWell(toast) ? "green" : "amber"}`}>
          <Icon name={wentWell(toast) ? "check" : "alert"} />
          <p class="prose grow">{brief([toast.message, ...(toast.notes ?? [])].join("\n"), 700)}</p>
          <button type="button" class="quiet" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            <Icon name="cross" />
          </button>
        </div>
      ))}
    </div>
  );
}
