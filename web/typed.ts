import { useEffect, useLayoutEffect, useState } from "preact/hooks";

/** What is typed and not sent, for a browser whose storage is full. */
const inMemory = new Map<string, string>();

const keyOf = (name: string) => `ambit:typed:${name}`;

export function readTyped(name: string): string {
  const key = keyOf(name);
  return inMemory.get(key) ?? localStorage.getItem(key) ?? "";
}

export function writeTyped(name: string, text: string): void {
  const key = keyOf(name);
  inMemory.delete(key);
  try {
    if (text) localStorage.setItem(key, text);
    else localStorage.removeItem(key);
  } catch {
    inMemory.set(key, text);
  }
}

/** Redraws the component when another tab changes one of these texts, so that the next key does not overwrite it. */
export function useOtherTabs(names: string[], redraw: () => void): void {
  useLayoutEffect(() => {
    const onChange = ({ key }: StorageEvent) => names.some((name) => keyOf(name) === key) && redraw();
    addEventListener("storage", onChange);
    return () => removeEventListener("storage", onChange);
  }, names);
}

/**
 * Text that a person is typing. It outlives its field and a reload, until it is set to "". The third
 * function clears it, unless it has changed since this render.
 */
export function useTyped(name: string): [string, (text: string) => void, () => void] {
  const [, redraw] = useState({});
  useOtherTabs([name], () => redraw({}));
  const set = (text: string) => {
    writeTyped(name, text);
    redraw({});
  };
  const text = readTyped(name);
  return [text, set, () => void (readTyped(name) === text && set(""))];
}

/** Follows `value` once it has stopped changing, so that not every key asks the server. */
export function useSettled<Value>(value: Value, ms = 150): Value {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => settle(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

/** A key handler that sends the field's form on Ctrl+Enter or Cmd+Enter. */
export function submitOnCtrlEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  (event.target as Element).closest("form")?.requestSubmit();
}
