import pc from "picocolors";

export type Colors = ReturnType<typeof pc.createColors>;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return pc.createColors(!NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(stream.isTTY) && TERM !== "dumb"));
}

/** Replaces control characters. Intents, paths and outputs are untrusted text, and must not send terminal commands. */
export function sanitize(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => (control === "\r" ? "" : "\uFFFD"));
}

/** Applies `sanitize` to every string in a value. */
export function sanitizeAll<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? sanitize(item) : item));
}
