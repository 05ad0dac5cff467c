import { useEffect, useRef } from "preact/hooks";
import type { Desk } from "../desk.js";
import { truncate } from "../format.js";
import { Icon } from "../parts/icons.js";
import { showToast } from "../parts/toasts.js";
import { navigate } from "../router.js";
import { Signal, useSignal } from "../signal.js";
import type { Item } from "./items.js";

const setting = "ambit:notify";
const isPossible = "Notification" in window;
const isOn = new Signal(isPossible && Notification.permission === "granted" && localStorage.getItem(setting) !== null);

async function toggle(): Promise<void> {
  const wanted = !isOn.value;
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    const notes = ["Allow them in the browser's settings for this site."];
    return void showToast({ outcome: "error", message: "The browser blocks notifications from this page.", notes });
  }
  if (wanted) localStorage.setItem(setting, "on");
  else localStorage.removeItem(setting);
  isOn.set(wanted);
}

export function NotifySwitch() {
  const on = useSignal(isOn);
  if (!isPossible) return null;
  return (
    <button type="button" class="quiet small" aria-pressed={on} onClick={toggle}>
      <Icon name={on ? "check" : "bell"} />
      Notify me
    </button>
  );
}

const keyOf = ({ id, kind }: Item) => `${kind} ${id}`;

function notify(item: Item): void {
  const { kind, title, summary, task } = item;
  // With the tag, several tabs give one notification.
  const shown = new Notification(`${kind}: ${title}`, { body: truncate(summary), tag: keyOf(item) });
  shown.onclick = () => {
    focus();
    navigate(item.of === "review" ? `/review/${task}` : task ? `/tasks/${task}` : "/checkpoints");
    shown.close();
  };
}

/** Notifies of each item that comes while the person is looking elsewhere. */
export function useNotifications({ items, inbox, pulls }: Desk): void {
  const known = useRef<{ keys: string[]; hasPulls: boolean }>(undefined);
  const keys = items.map(keyOf);
  useEffect(() => {
    if (!inbox.data) return;
    const before = known.current;
    known.current = { keys, hasPulls: pulls.data !== undefined };
    if (!before || !isOn.value || document.hasFocus()) return;
    const fresh = items.filter((item) => !before.keys.includes(keyOf(item)) && (item.of !== "pull" || before.hasPulls));
    fresh.forEach(notify);
  }, [keys.join(), inbox.data === undefined, pulls.data === undefined]);
}
