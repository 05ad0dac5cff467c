import type { Decided } from "../../src/api/page-types.js";
import { truncate } from "../format.js";
import { Signal, useSignal } from "../signal.js";
import { Icon } from "./icons.js";

export interface Toast extends Pick<Decided, "message" | "notes" | "task"> {
  outcome: Decided["outcome"] | "pending";
}

const toasts = new Signal<Toast[]>([]);
const maxShown = 4;

/** Green is only for what is done. Work that goes on is blue. */
const tones: { [Outcome in Toast["outcome"]]?: "green" | "blue" | "red" } = {
  ok: "green",
  granted: "green",
  landed: "green",
  resolved: "green",
  unchanged: "green",
  pending: "blue",
  started: "blue",
  proposed: "blue",
  queued: "blue",
  "in-review": "blue",
  error: "red",
};
const icons = { green: "check", blue: "clock", amber: "alert", red: "alert" } as const;

export function isSuccess({ outcome }: Toast): boolean {
  return outcome !== "pending" && (tones[outcome] === "green" || tones[outcome] === "blue");
}

export function dismissToast(toast: Toast | undefined): void {
  toasts.set(toasts.value.filter((other) => other !== toast));
}

/**
 * Shows the outcome of an action, whose button may be gone by then. A failure stays until it is dismissed. If the
 * toast that it `replaces` was dismissed, it is not shown.
 */
export function showToast(toast: Toast, replaces?: Toast): Toast {
  if (replaces) toasts.set(toasts.value.map((other) => (other === replaces ? toast : other)));
  else toasts.set([...toasts.value, toast]);
  if (isSuccess(toast)) setTimeout(() => dismissToast(toast), 8000);
  return toast;
}

function ToastView({ toast }: { toast: Toast }) {
  const tone = tones[toast.outcome] ?? "amber";
  return (
    <div class={`toast ${tone}`}>
      <Icon name={icons[tone]} />
      <p class="prose grow">
        {truncate([toast.message, ...(toast.notes ?? [])].join("\n"), 700)}
        {toast.task && tone === "amber" && (
          <>
            {"\n"}
            <a href={`/tasks/${toast.task.id}`}>Open the task</a>
          </>
        )}
      </p>
      <button type="button" class="quiet" aria-label="Dismiss" onClick={() => dismissToast(toast)}>
        <Icon name="cross" />
      </button>
    </div>
  );
}

export function Toasts() {
  return (
    <div class="toasts" role="log" aria-label="Outcomes">
      {useSignal(toasts)
        .slice(-maxShown)
        .map((toast) => (
          <ToastView key={toast} toast={toast} />
        ))}
    </div>
  );
}
