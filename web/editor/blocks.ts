import type { Block, ConflictFile } from "../../src/api/page-types.js";
import { leftoverMarkers, markerLike } from "./markers.js";

export interface Labels {
  current: string;
  incoming: string;
}

/** A conflict block in the edited text. Line numbers start at 1. */
export interface LocatedBlock {
  start: number;
  middle: number;
  end: number;
  /** Absent once both sides have been edited. */
  ancestor?: string;
}

export interface ParsedFile {
  blocks: LocatedBlock[];
  /** The lines with a marker that must be removed, whether or not it belongs to a complete block. */
  markers: number[];
}

/** The text is parsed again after each change, so editing by hand and undo need no bookkeeping. */
export function blockParser(file: ConflictFile, labels: Labels): (lines: string[]) => ParsedFile {
  const { blocks } = file;
  const keyOf = ({ current, incoming }: Omit<Block, "ancestor">) => `${current}\0${incoming}`;
  const known = new Map(blocks.map((block) => [keyOf(block), block]));

  /** A `=======` underline looks like the middle marker. The real marker is the one that gives the sides that the server sent. */
  function findMiddle(lines: string[], start: number, end: number, middles: number[]): LocatedBlock | undefined {
    const between = (from: number, to: number) =>
      lines
        .slice(from, to - 1)
        .map((line) => `${line}\n`)
        .join("");
    const splits = middles.map((middle) => ({
      middle,
      current: between(start, middle),
      incoming: between(middle, end),
    }));
    const exact = splits.find((split) => known.has(keyOf(split)));
    if (exact) return { start, middle: exact.middle, end, ancestor: known.get(keyOf(exact))?.ancestor };
    for (const { middle, current, incoming } of splits) {
      const near = blocks.filter((block) => block.current === current || block.incoming === incoming);
      if (near.length === 1) return { start, middle, end, ancestor: near[0]?.ancestor };
    }
    return splits[0] && { start, middle: splits[0].middle, end };
  }

  return (lines) => {
    const parsed: ParsedFile = { blocks: [], markers: leftoverMarkers(file, lines) };
    let open: { start: number; middles: number[] } | undefined;
    for (const [index, line] of lines.entries()) {
      if (!markerLike.test(line)) continue;
      const number = index + 1;
      if (line === `<<<<<<< ${labels.current}`) open = { start: number, middles: [] };
      else if (line === "=======") open?.middles.push(number);
      else if (open && line === `>>>>>>> ${labels.incoming}`) {
        const found = findMiddle(lines, open.start, number, open.middles);
        if (found) parsed.blocks.push(found);
        open = undefined;
      }
    }
    return parsed;
  };
}
