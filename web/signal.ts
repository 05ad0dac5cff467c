import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component. */
export class Signal<T> {
  private readonly listeners = new Set<(value: T) => void>();
  value: T;

  constructor(value: T) {
    this.value = value;
  }

  set(value: T): void {
    this.value = value;
    for (const listener of [...this.listeners]) listener(value);
  }

  listen(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useSignal<T>(signal: Signal<T>): T {
  const [value, setValue] = useState(signal.value);
  useLayoutEffect(() => signal.listen(setValue), [signal]);
  return value;
}
