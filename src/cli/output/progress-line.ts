import { formatDuration } from "../../base/duration.js";
import { shorten } from "../../base/words.js";
import type { PlanRow, Progress } from "../../model/outcome.js";
import { type Colors, colorsFor, sanitize, sanitizeAll } from "./terminal.js";

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const frameMs = 100;

/** A long step, such as waiting for a claim, is redrawn only once a second. */
const slowRedraw = { afterMs: 10_000, frameMs: 1000 };

/** Shows progress on stderr: one live line in a terminal, and a line for each step elsewhere. */
export class ProgressLine {
  private readonly live = Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
  /** The demo sets this variable, because it quotes a command's output only after the steps are over. */
  private readonly logsSteps = !process.env.AMBIT_DEMO;
  private readonly colors = colorsFor(process.stderr);
  private readonly agentOutput: NodeJS.WriteStream;
  private step?: { text: string; since: number };
  private timer?: { ms: number; handle: NodeJS.Timeout };
  private frame = 0;
  private rows?: PlanRow[];
  /** How many lines were drawn last, and must be erased before the next draw. */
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
    if (kind === "info") process.stderr.write(`${sanitize(text)}\n`);
    else if (!text) this.step = undefined;
    else if (!this.live) {
      if (this.logsSteps) process.stderr.write(`${this.colors.dim(`${sanitize(text)}…`)}\n`);
    } else {
      this.step = { text: sanitize(text), since: Date.now() };
      this.drawIn(frameMs);
    }
  }

  private showTable(rows: PlanRow[]): void {
    if (this.live) this.drawIn(frameMs);
    else {
      const changed = rows.filter((row, index) => row.detail && row !== this.rows?.[index]);
      for (const { name, task, detail } of sanitizeAll(changed))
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
      const isAnimated = this.rows || (this.step && Date.now() - this.step.since < slowRedraw.afterMs);
      this.drawIn(isAnimated ? frameMs : slowRedraw.frameMs);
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
    if (this.rows) return tableLines(this.colors, sanitizeAll(this.rows), spinner, columns, Math.max(3, height - 3));
    if (!this.step || this.midLine) return [];
    const elapsed = Date.now() - this.step.since;
    const time = elapsed >= 2000 ? ` ${this.colors.dim(formatDuration(Math.floor(elapsed / 1000) * 1000))}` : "";
    return [`${this.colors.cyan(spinner)} ${shorten(this.step.text, Math.max(20, columns - 10))}${time}`];
  }

  private eraseSequence(): string {
    return this.drawn === 0 ? "" : `\r${this.drawn > 1 ? `\x1b[${this.drawn - 1}A` : ""}\x1b[J`;
  }

  private draw(): void {
    const lines = this.liveLines();
    // Turn line wrapping off while drawing, so that wide characters cannot add lines that were not counted.
    if (lines.length > 0) process.stderr.write(`${this.eraseSequence()}\x1b[?7l${lines.join("\n")}\x1b[?7h`);
    this.drawn = lines.length;
  }

  private erase(): void {
    if (this.drawn > 0) process.stderr.write(this.eraseSequence());
    this.drawn = 0;
  }
}

/** The live table of a plan. If it does not fit the terminal, running and failed tasks come first. */
function tableLines(c: Colors, rows: PlanRow[], spinner: string, columns: number, height: number): string[] {
  const width = Math.min(30, Math.max(...rows.map(({ name }) => name.length)));
  const marks = { pending: c.dim("·"), running: c.cyan(spinner), done: c.green("✓"), failed: c.red("✗") };
  const order = Object.fromEntries(["running", "failed", "pending", "done"].map((state, index) => [state, index]));
  const shown =
    rows.length <= height
      ? rows
      : rows.toSorted((a, b) => (order[a.state] ?? 0) - (order[b.state] ?? 0)).slice(0, height);
  const lines = shown.map(({ name, state, task = "", detail }) => {
    const text = shorten(detail, Math.max(10, columns - width - 16));
    return `${marks[state]} ${shorten(name, width).padEnd(width)}  ${task.padEnd(8)}  ${state === "running" ? text : c.dim(text)}`;
  });
  return [
    ...lines,
    c.dim(`${rows.filter(({ state }) => state === "done" || state === "failed").length} of ${rows.length} finished`),
  ];
}
