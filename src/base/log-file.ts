import { appendFileSync, closeSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { statOf } from "./files.js";

const mb = 2 ** 20;
const marker = Buffer.from("\n[Ambit left out the middle of this log.]\n");

/** A log of limited size. It keeps its beginning, which says what was started, and its end, which says how it went. */
export class LogFile {
  private readonly path: string;
  private readonly maxBytes: number;
  private size: number;

  constructor(path: string, maxBytes = 10 * mb) {
    mkdirSync(dirname(path), { recursive: true });
    this.path = path;
    this.maxBytes = maxBytes;
    this.size = statOf(path)?.size ?? 0;
  }

  append(text: string): void {
    appendFileSync(this.path, text);
    this.size += Buffer.byteLength(text);
    if (this.size > this.maxBytes) this.dropMiddle();
  }

  /** Works in place, so that it needs no free room. Half of the limit is kept, so that this is rare. */
  private dropMiddle(): void {
    // Another process may have pruned the log, or added to it.
    this.size = statOf(this.path)?.size ?? 0;
    if (this.size <= this.maxBytes) return;
    const [headBytes, tailBytes] = [Math.floor(this.maxBytes * 0.1), Math.floor(this.maxBytes * 0.4)];
    const file = openSync(this.path, "r+");
    try {
      const tail = Buffer.alloc(tailBytes);
      readSync(file, tail, 0, tailBytes, this.size - tailBytes);
      const rest = Buffer.concat([marker, tail.subarray(tail.subarray(0, tailBytes / 2).indexOf("\n") + 1)]);
      writeSync(file, rest, 0, rest.length, headBytes);
      this.size = headBytes + rest.length;
      ftruncateSync(file, this.size);
    } finally {
      closeSync(file);
    }
  }
}
