import pc from "picocolors";
import { formatDuration } from "../base/duration.js";
import { shorten } from "../base/words.js";
import type { PlanRow, Progress } from "../model/outcome.js";
import { tableLines } from "./plan-view.js";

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
const frameMs = 100;

/** A step that lasts, such as a wait for a claim, is drawn only as often as its clock changes. */
const calm = { afterMs: 10_000, frameMs: 1000 };

/** Shows progress on stderr: one live line in a terminal, and a line for each step elsewhere. */
export class ProgressLine {
  private readonly live = Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
  private readonly colors = colorsFor(process.stderr);
  private readonly agentOutput: NodeJS.WriteStream;
  private step?: { text: string; since: number };
  private timer?: { ms: number; handle: NodeJS.Timeout };
  private frame = 0;
  private rows?: PlanRow[];
  /** How many lines of the screen are the live part. */
  private drawn = 0;
  private midLine = false;

  constructor(agentOutput: NodeJS.WriteStream) {
    this.agentOutput = agentOutput;
  }

  show({ kind, text, rows }: Progress): void {
    if (rows) return void this.showTable(rows);
    this.erase();
    if (kind === "output") {
      this.agentOutput.write(text);
      this.midLine = !text.endsWith("\n");
      return;
    }
    this.endLine();
    if (kind === "info") process.stderr.write(`${asText(text)}\n`);
    else if (!text) this.step = undefined;
    else if (!this.live) process.stderr.write(`${this.colors.dim(`${asText(text)}…`)}\n`);
    else {
      this.step = { text: asText(text), since: Date.now() };
      this.drawIn(frameMs);
    }
  }

  private showTable(rows: PlanRow[]): void {
    if (this.live) this.drawIn(frameMs);
    else {
      const changed = rows.filter((row, index) => row.detail && row !== this.rows?.[index]);
      for (const { name, task, detail } of allAsText(changed))
        process.stderr.write(`${name}${task ? ` (${task})` : ""}: ${detail}\n`);
    }
    this.rows = rows;
  }

  private drawIn(ms: number): void {
    if (this.timer && ms >= this.timer.ms) return;
    clearTimeout(this.timer?.handle);
    const tick = () => {
      this.timer = undefined;
      this.draw();
      const isLively = this.rows || (this.step && Date.now() - this.step.since < calm.afterMs);
      this.drawIn(isLively ? frameMs : calm.frameMs);
    };
    this.timer = { ms, handle: setTimeout(tick, ms).unref() };
  }

  end(): void {
    clearTimeout(this.timer?.handle);
    this.erase();
    this.endLine();
  }

  private endLine(): void {
    if (this.midLine) this.agentOutput.write("\n");
    this.midLine = false;
  }

  private liveLines(): string[] {
    const [columns, height] = [process.stderr.columns || 80, process.stderr.rows || 24];
    const spinner = frames[this.frame++ % frames.length] as string;
    if (this.rows) return tableLines(this.colors, allAsText(this.rows), spinner, columns, Math.max(3, height - 3));
    if (!this.step || this.midLine) return [];
    const elapsed = Date.now() - this.step.since;
    const time = elapsed >= 2000 ? ` ${this.colors.dim(formatDuration(Math.floor(elapsed / 1000) * 1000))}` : "";
    return [`${this.colors.cyan(spinner)} ${shorten(this.step.text, Math.max(20, columns - 10))}${time}`];
  }

  private eraser(): string {
    return this.drawn === 0 ? "" : `\r${this.drawn > 1 ? `\x1b[${this.drawn - 1}A` : ""}\x1b[J`;
  }

  private draw(): void {
    const lines = this.liveLines();
    // With wrapping off, wide characters cannot make more lines than were counted.
    if (lines.length > 0) process.stderr.write(`${this.eraser()}\x1b[?7l${lines.join("\n")}\x1b[?7h`);
    this.drawn = lines.length;
  }

  private erase(): void {
    if (this.drawn > 0) process.stderr.write(this.eraser());
    this.drawn = 0;
  }
}
