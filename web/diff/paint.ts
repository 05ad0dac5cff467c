// Highlights lines and finds their changed words. It is loaded only when a diff is shown.

import type { Language } from "@codemirror/language";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import { diffArrays } from "diff";
import { languageOf } from "../editor/languages.js";
import type { Line } from "./patch.js";

export interface Piece {
  text: string;
  classes: string;
}

export type Painter = (lines: Line[]) => Map<Line, Piece[]>;

/** A longer line is generated code or data. */
const maxLength = 500;

function highlight(lines: Line[], language: Language | undefined): Piece[][] {
  const code = lines.map(({ text }) => (text.length > maxLength ? "" : text)).join("\n");
  const found: Piece[][] = [[]];
  const put = (text: string, classes: string) => found.at(-1)?.push({ text, classes });
  if (language) highlightCode(code, language.parser.parse(code), classHighlighter, put, () => found.push([]));
  return lines.map(({ text }, index) => (found[index]?.length ? found[index] : [{ text, classes: "" }]));
}

/** The offsets of the words that the line's pair does not have. None if the two lines have little in common. */
function changedWords({ kind, text, pair }: Line): [number, number][] {
  if (!pair || Math.max(text.length, pair.text.length) > maxLength) return [];
  const words = (text: string) => text.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? [];
  const [before, after] = kind === "added" ? [pair.text, text] : [text, pair.text];
  const ranges: [number, number][] = [];
  let [at, common] = [0, 0];
  for (const { value, added, removed } of diffArrays(words(before), words(after), { maxEditLength: 40 }) ?? []) {
    if (kind === "added" ? removed : added) continue;
    const part = value.join("");
    if (added || removed) ranges.push([at, at + part.length]);
    else common += part.trim().length;
    at += part.length;
  }
  return common * 3 >= Math.min(before.trim().length, after.trim().length) ? ranges : [];
}

function withWords(pieces: Piece[], ranges: [number, number][]): Piece[] {
  if (ranges.length === 0) return pieces;
  let end = 0;
  return pieces.flatMap(({ text, classes }) => {
    const start = end;
    end += text.length;
    const cuts = [start, ...ranges.flat().filter((cut) => start < cut && cut < end)];
    return cuts.map((cut, index) => ({
      text: text.slice(cut - start, (cuts[index + 1] ?? end) - start),
      classes: ranges.some(([from, to]) => from <= cut && cut < to) ? `${classes} word` : classes,
    }));
  });
}

export async function painterFor(path: string): Promise<Painter> {
  const language = await languageOf(path);
  return (lines) => {
    const painted = new Map<Line, Piece[]>();
    for (const other of ["added", "removed"]) {
      const side = lines.filter(({ kind }) => kind !== other);
      const pieces = highlight(side, language);
      for (const [index, line] of side.entries()) painted.set(line, withWords(pieces[index] ?? [], changedWords(line)));
    }
    return painted;
  };
}
