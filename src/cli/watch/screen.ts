import type { Status } from "../../model/outcome.js";
import { colorsFor } from "../output/terminal.js";
import { frameOf } from "./frame.js";

/** The alternate screen, with no cursor and no wrapping of lines. */
const enter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const leave = "\x1b[?7h\x1b[?25h\x1b[?1049l";

/** Shows a status on the whole terminal. It writes only the lines that have changed, so nothing flickers. */
export class Screen {
  private readonly colors = colorsFor(process.stdout);
  private readonly quit: () => void;
  private status?: Status;
  private drawn: string[] = [];
  private clock?: NodeJS.Timeout;

  constructor(quit: () => void) {
    this.quit = quit;
  }

  show(status: Status): void {
    if (!this.status) {
      process.on("exit", this.restore).on("SIGTSTP", this.restore).on("SIGCONT", this.takeOver);
      process.stdout.on("resize", this.redraw);
    }
    const isFirst = !this.status;
    this.status = status;
    if (isFirst) this.takeOver();
    else this.draw();
  }

  close(): void {
    process.off("exit", this.restore).off("SIGTSTP", this.restore).off("SIGCONT", this.takeOver);
    process.stdout.off("resize", this.redraw);
    this.restore();
  }

  private readonly takeOver = (): void => {
    if (this.clock) return;
    // Raw mode keeps typed keys off the screen. Ctrl-C and Ctrl-Z then arrive as keys.
    if (process.stdin.isTTY) process.stdin.on("error", this.quit).setRawMode(true).on("data", this.onKeys).resume();
    process.stdout.write(enter);
    this.clock = setInterval(() => this.draw(), 1000);
    this.redraw();
  };

  private readonly restore = (): void => {
    if (!this.clock) return;
    clearInterval(this.clock);
    this.clock = undefined;
    process.stdout.write(leave);
    if (process.stdin.isTTY) process.stdin.off("data", this.onKeys).setRawMode(false).pause();
  };

  private readonly onKeys = (keys: Buffer): void => {
    if (keys.includes("q") || keys.includes("\x03")) this.quit();
    else if (keys.includes("\x1a")) process.kill(0, "SIGTSTP");
  };

  private readonly redraw = (): void => {
    this.drawn = [];
    this.draw("\x1b[2J");
  };

  private draw(before = ""): void {
    if (!this.status || !this.clock) return;
    // The last column stays empty, because erasing the rest of a full line would erase its last letter.
    const size = { columns: (process.stdout.columns || 80) - 1, rows: process.stdout.rows || 24 };
    const lines = frameOf(this.colors, this.status, size, Date.now());
    let text = before;
    for (let row = 0; row < Math.max(lines.length, this.drawn.length); row++)
      if (lines[row] !== this.drawn[row]) text += `\x1b[${row + 1};1H${lines[row] ?? ""}\x1b[K`;
    this.drawn = lines;
    // A terminal that knows synchronized output shows the change at once.
    if (text) process.stdout.write(`\x1b[?2026h${text}\x1b[?2026l`);
  }
}
