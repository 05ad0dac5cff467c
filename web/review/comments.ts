// The comments that have not been sent. Each key is saved at once, so there is no text that a reload could lose.

import type { FileChange, LineComment } from "../../src/api/page-types.js";
import { type Line, parsePatch, placeOf, type Side } from "../diff/patch.js";

export interface Comment extends Omit<LineComment, "isOutdated"> {
  id: string;
  /** The id of the content that `line` counts in. */
  content?: string;
}

function isComment(value: Partial<Comment> | null): value is Comment {
  return [value?.id, value?.path, value?.text].every((field) => typeof field === "string");
}

export function parseComments(stored: string): Comment[] {
  try {
    return (JSON.parse(stored || "[]") as Comment[]).filter(isComment);
  } catch {
    return [];
  }
}

export function lastLineOf({ line = 0, quote = "" }: Comment): number {
  return line + quote.split("\n").length - 1;
}

/** The text of each line that is on that side, by its number. */
function textsOn(side: Side | undefined, lines: Line[]): Map<number, string> {
  const numbered = lines.map((line) => [line[side ?? "after"], line.text.replace(/\r$/, "")] as const);
  return new Map(numbered.filter((entry): entry is [number, string] => entry[0] !== undefined));
}

/** A comment on the lines from `first` to `last`. If some are hidden, it begins behind those. */
export function commentOn(file: FileChange, lines: Line[], side: Side, first: number, last: number) {
  const texts = textsOn(side, lines);
  let line = last;
  while (line > first && texts.has(line - 1)) line--;
  const quote = Array.from({ length: last - line + 1 }, (_, index) => texts.get(line + index)).join("\n");
  return { path: file.path, side, line, quote, content: file[side]?.id };
}

/** The comment as it stands in this version of its file. Undefined if its lines have changed, or are there twice. */
export function locate(comment: Comment, file: FileChange, lines: Line[]): Comment | undefined {
  const { line, side = "after", quote = "", content } = comment;
  if (line === undefined || content === file[side]?.id) return { ...comment, path: file.path };
  const texts = textsOn(side, lines);
  const quoted = quote.split("\n");
  const starts = [...texts.keys()].filter((start) => quoted.every((text, index) => texts.get(start + index) === text));
  return starts.length === 1 ? { ...comment, path: file.path, line: starts[0] } : undefined;
}

export function isAbout({ path }: Comment, file: FileChange): boolean {
  return path === file.path || path === file.from;
}

export function endsAtOneOf(comment: Comment, lines: Line[]): boolean {
  const last = lastLineOf(comment);
  return lines.map(placeOf).some(({ side, line }) => side === comment.side && line === last);
}

/** What the agent is sent, with the line numbers of the version that is open. */
export function toSend(comment: Comment, files: FileChange[]): LineComment {
  const file = files.find((file) => isAbout(comment, file));
  const lines = parsePatch(file?.patch ?? "").flatMap(({ lines }) => lines);
  const found = file && locate(comment, file, lines);
  const { path, line, side, quote, text } = found ?? comment;
  return { path, line, side, quote, text, isOutdated: !found || undefined };
}

export function describePlace({ line, side, quote = "" }: Omit<LineComment, "text">): string {
  if (line === undefined) return "the whole file";
  const more = quote.split("\n").length - 1;
  return `${side === "before" ? "removed " : ""}${more > 0 ? `lines ${line} to ${line + more}` : `line ${line}`}`;
}
