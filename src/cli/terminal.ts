import pc from "picocolors";
import { formatDuration } from "../base/duration.js";
import { shorten } from "../base/words.js";
import type { Progress } from "../model/outcome.js";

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

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Shows progress on stderr: one live line in a terminal, and a line for each step elsewhere. */
export class ProgressLine {
  private readonly live = Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
  private readonly colors = colorsFor(process.stderr);
  private readonly agentOutput: NodeJS.WriteStream;
  private step?: { text: string; since: number };
  private timer?: NodeJS.Timeout;
  private drawn = false;
  private midLine = false;

  constructor(agentOutput: NodeJS.WriteStream) {
    this.agentOutput = agentOutput;
  }

  show({ kind, text }: Progress): void {
    this.erase();
    if (kind === "output") {
      this.agentOutput.write(text);
      this.midLine = !text.endsWith("\n");
      return;
    }
    this.endLine();
    if (kind === "info") process.stderr.write(`${asText(text)}\n`);
    else if (!this.live) process.stderr.write(`${this.colors.dim(`${asText(text)}…`)}\n`);
    else {
      this.step = { text: asText(text), since: Date.now() };
      this.timer ??= setInterval(() => this.draw(), 100).unref();
    }
  }

  end(): void {
    clearInterval(this.timer);
    this.erase();
    this.endLine();
  }

  private endLine(): void {
    if (this.midLine) this.agentOutput.write("\n");
    this.midLine = false;
  }

  private draw(): void {
    if (!this.step || this.midLine) return;
    const elapsed = Date.now() - this.step.since;
    const text = shorten(this.step.text, Math.max(20, (process.stderr.columns || 80) - 10));
    const time = elapsed >= 2000 ? ` ${this.colors.dim(formatDuration(Math.floor(elapsed / 1000) * 1000))}` : "";
    process.stderr.write(
      `\r\x1b[K${this.colors.cyan(frames[Math.floor(elapsed / 100) % frames.length])} ${text}${time}`,
    );
    this.drawn = true;
  }

  private erase(): void {
    if (this.drawn) process.stderr.write("\r\x1b[K");
    this.drawn = false;
  }
}
