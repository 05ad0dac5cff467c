import type { Block, ConflictFile } from "../../src/api/page-types.js";

export interface Labels {
  current: string;
  incoming: string;
}

/** A block as the text has it now. Its lines count from 1. */
export interface Found {
  start: number;
  middle: number;
  end: number;
  /** Absent once both sides have been edited. */
  ancestor?: string;
}

export interface Reading {
  blocks: Found[];
  /** The lines with a marker that must go, in a whole block or not. */
  markers: number[];
}

export const markerLike = /^([<>|]{7,}( .*)?|={7})$/;

/** Blocks are found in the text anew after each change, so editing by hand and undo need no bookkeeping. */
export function blockReader({ blocks, ownMarkers }: ConflictFile, labels: Labels): (lines: string[]) => Reading {
  const keyOf = ({ current, incoming }: Omit<Block, "ancestor">) => `${current}\0${incoming}`;
  const known = new Map(blocks.map((block) => [keyOf(block), block]));

  /** An underline in a side reads like the middle marker. The true one leaves sides that the server gave. */
  function divide(lines: string[], start: number, end: number, middles: number[]): Found | undefined {
    const between = (from: number, to: number) =>
      lines
        .slice(from, to - 1)
        .map((line) => `${line}\n`)
        .join("");
    const readings = middles.map((middle) => ({
      middle,
      current: between(start, middle),
      incoming: between(middle, end),
    }));
    const exact = readings.find((reading) => known.has(keyOf(reading)));
    if (exact) return { start, middle: exact.middle, end, ancestor: known.get(keyOf(exact))?.ancestor };
    for (const { middle, current, incoming } of readings) {
      const near = blocks.filter((block) => block.current === current || block.incoming === incoming);
      if (near.length === 1) return { start, middle, end, ancestor: near[0]?.ancestor };
    }
    return readings[0] && { start, middle: readings[0].middle, end };
  }

  return (lines) => {
    const reading: Reading = { blocks: [], markers: [] };
    const spare = [...ownMarkers];
    let open: { start: number; middles: number[] } | undefined;
    for (const [index, line] of lines.entries()) {
      if (!markerLike.test(line)) continue;
      const number = index + 1;
      if (spare.includes(line)) spare.splice(spare.indexOf(line), 1);
      else reading.markers.push(number);
      if (line === `<<<<<<< ${labels.current}`) open = { start: number, middles: [] };
      else if (line === "=======") open?.middles.push(number);
      else if (open && line === `>>>>>>> ${labels.incoming}`) {
        const found = divide(lines, open.start, number, open.middles);
        if (found) reading.blocks.push(found);
        open = undefined;
      }
    }
    return reading;
  };
}
