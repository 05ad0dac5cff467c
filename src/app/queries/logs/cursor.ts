import { closeSync, openSync, readSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { Said, TurnAdapter, TurnReader } from "../../../agents/adapter.js";
import { attempt } from "../../../base/attempt.js";
import { statOf } from "../../../base/files.js";
import { redact } from "../../../base/redact.js";
import { shorten } from "../../../base/words.js";
import type { LogEntry } from "../../../model/outcome.js";

export type Piece = Pick<LogEntry, "kind" | "text">;

const maxToolLength = 300;

/** Text as a terminal would have left it, without escapes or secrets. A progress bar leaves its last state. */
export function plainText(text: string): string {
  const lines = stripVTControlCharacters(text)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "");
  return redact(lines.join("\n").replace(/[^\P{Cc}\n\t]/gu, ""));
}

function pieceOf({ kind, text }: Said): Piece {
  const plain = plainText(text);
  return kind === "tool" ? { kind, text: shorten(plain, maxToolLength) } : { kind: "agent", text: plain.trim() };
}

function readerOf(adapter: TurnAdapter, workspace: string): TurnReader {
  const unused = { prompt: "", args: [], program: "", scratch: "", env: {}, ambit: [] };
  return adapter.reader({ ...unused, purpose: "work", interactive: false, sandboxed: false, workspace });
}

/** Reads a log that may still be growing, each part once. With an adapter, it is the output of that agent CLI. */
export class LogCursor {
  private readonly file: string;
  private readonly reader?: TurnReader;
  private offset = 0;

  constructor(file: string, adapter?: TurnAdapter, workspace = "/") {
    this.file = file;
    this.reader = adapter && readerOf(adapter, workspace);
  }

  /** Returns what is new. Half a line is kept for the next call, unless the writer has ended. */
  read(hasEnded = false): Piece[] {
    const size = statOf(this.file)?.size ?? this.offset;
    if (size < this.offset) {
      this.offset = size;
      return [{ kind: "event", text: "The log was cut to its size limit, so some output is missing here." }];
    }
    const text = size > this.offset ? this.take(size, hasEnded) : "";
    const { reader } = this;
    if (!reader) return text ? [{ kind: "output", text: plainText(text.replace(/\r?\n$/, "")) }] : [];
    const pieces = text.split("\n").flatMap((line): Piece[] => {
      // The CLI's stderr is in the same file. An event that is damaged, or of an unknown form, says nothing.
      if (!line.startsWith("{")) return line.trim() ? [{ kind: "output", text: plainText(line) }] : [];
      return (attempt(() => reader.line(line)) ?? []).map(pieceOf);
    });
    return hasEnded ? [...pieces, ...(reader.rest?.() ?? []).map(pieceOf)] : pieces;
  }

  private take(size: number, hasEnded: boolean): string {
    const file = attempt(() => openSync(this.file, "r"));
    if (file === undefined) return "";
    try {
      const buffer = Buffer.alloc(size - this.offset);
      const bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, this.offset));
      const end = hasEnded ? bytes.length : bytes.lastIndexOf("\n") + 1;
      this.offset += end;
      return bytes.toString("utf8", 0, end);
    } finally {
      closeSync(file);
    }
  }
}
