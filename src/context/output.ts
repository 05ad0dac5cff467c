import type { Progress } from "../model/outcome.js";

/** Where a use case reports while it runs. */
export interface Output {
  progress(event: Progress): void;
  /** Adds a side fact to the outcome. */
  note(text: string): void;
}

/** An output that collects its notes in `notes`. */
export function outputTo(notes: Set<string>, progress: Output["progress"] = () => {}): Output {
  return { progress, note: (text) => void notes.add(text) };
}
