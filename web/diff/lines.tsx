import { type ComponentChildren, Fragment } from "preact";
import { useMemo } from "preact/hooks";
import { count } from "../format.js";
import { useTurn, type When } from "./drawing.js";
import type { Painter, Piece } from "./paint.js";
import { type Layout, type Line, placeOf, type Row, rowsOf, type Side } from "./patch.js";

const rowsInPart = 100;
const maxShownLength = 2000;

/** Something that stands below a line, and is about the lines from `first` to that one. */
export interface Note {
  id: string;
  side: Side;
  first: number;
  last: number;
}

export interface Look {
  layout: Layout;
  when: When;
  painter?: Painter;
  /** If this is given, each line's number is a button. */
  notes?: Note[];
  drawNote?(id: string): ComponentChildren;
}

/** Characters that cannot be seen, or that change the order in which the others are shown. */
const unseen = /([^\P{Cc}\t]|[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff])/u;

function visible(text: string, classes: string): ComponentChildren {
  if (!unseen.test(text)) return text;
  return text.split(unseen).map((part, index) => {
    if (index % 2 === 0) return part;
    // Every line of a file with CRLF ends in one. It is shown only where it is the change.
    if (part === "\r" && text.endsWith(part) && text.indexOf(part) === text.length - 1 && !classes.endsWith("word"))
      return "";
    const code = part.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    return (
      <span key={index} class="unseen">
        {part === "\r" ? "CR" : `U+${code}`}
      </span>
    );
  });
}

function code({ kind, text, lacksNewline }: Line, pieces: Piece[] = [{ text, classes: "" }]) {
  const rest = text.slice(maxShownLength);
  const shown = rest ? [{ text: text.slice(0, maxShownLength), classes: "" }] : pieces;
  return (
    <div class={`code ${kind}`}>
      <span class="sign">{kind === "added" ? "+" : kind === "removed" ? "-" : " "}</span>
      {shown.map(({ text, classes }, index) =>
        classes ? (
          <span key={index} class={classes}>
            {visible(text, classes)}
          </span>
        ) : (
          visible(text, classes)
        ),
      )}
      {rest && (
        <details>
          <summary>{count(rest.length, "more character")}</summary>
          {rest}
        </details>
      )}
      {lacksNewline && <span class="unseen last">no newline at the end</span>}
    </div>
  );
}

function numbers(line: Line, sides: Side[], notes: Note[] | undefined) {
  const shown = sides.map((side) => <span key={side} data-number={line[side]} />);
  if (!notes) return <span class={`numbers ${line.kind}`}>{shown}</span>;
  const { side, line: number } = placeOf(line);
  const isNoted = notes.some((note) => note.side === side && note.first <= number && number <= note.last);
  return (
    <button
      type="button"
      class={`numbers ${line.kind}${isNoted ? " noted" : ""}`}
      tabIndex={-1}
      data-side={side}
      data-line={number}
      // The left copy of an unchanged line is no stop for the keyboard.
      data-stop={sides.includes(side) || undefined}
      aria-label={`Comment on ${side === "before" ? "removed " : ""}line ${number}`}
    >
      {shown}
    </button>
  );
}

function linesOf(rows: Row[]): Line[] {
  return [...new Set(rows.flat())].filter((line) => line !== undefined);
}

function notesBelow(rows: Row[], notes: Note[]): Note[] {
  const places = notes.length > 0 ? linesOf(rows).map(placeOf) : [];
  return notes.filter(({ side, last }) => places.some((place) => place.side === side && place.line === last));
}

function Part({ rows, look: { when, painter, notes, drawNote } }: { rows: Row[]; look: Look }) {
  const { element, turn } = useTurn(when, painter);
  const painted = useMemo(() => turn?.version?.(linesOf(rows)), [turn, rows]);
  const drawRow = (row: Row, index: number) => (
    <Fragment key={index}>
      <div class="line">
        {row.map((line, column) => {
          const sides: Side[] = row.length === 1 ? ["before", "after"] : [column === 0 ? "before" : "after"];
          return line ? (
            [numbers(line, sides, notes), code(line, painted?.get(line))]
          ) : (
            <span key={column} class="none" />
          );
        })}
      </div>
      {notes && notesBelow([row], notes).map(({ id }) => drawNote?.(id))}
    </Fragment>
  );
  // The same nodes are not compared again, which keeps an update of the page cheap.
  const drawn = useMemo(() => turn && rows.map(drawRow), [turn, rows, JSON.stringify(notes)]);
  return (
    <div ref={element} class={drawn ? undefined : "undrawn"} style={{ "--rows": rows.length }}>
      {drawn}
    </div>
  );
}

export function Lines({ lines, look }: { lines: Line[]; look: Look }) {
  const parts = useMemo(() => {
    const rows = rowsOf(lines, look.layout);
    const starts = Array.from({ length: Math.ceil(rows.length / rowsInPart) }, (_, index) => index * rowsInPart);
    return starts.map((start) => rows.slice(start, start + rowsInPart));
  }, [lines, look.layout]);
  return (
    <>
      {parts.map((rows, index) => (
        <Part key={`${look.layout} ${index}`} rows={rows} look={look} />
      ))}
    </>
  );
}
