import pc from "picocolors";

export type Colors = ReturnType<typeof pc.createColors>;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return pc.createColors(!NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(stream.isTTY) && TERM !== "dumb"));
}

/** Intents, paths and outputs are other people's text, and must not steer the terminal. */
export function asText(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => (control === "\r" ? "" : "\uFFFD"));
}

/** The same for every string of a result. */
export function allAsText<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? asText(item) : item));
}
