import type { ConflictFile } from "../../src/api/page-types.js";
import type { Labels } from "./blocks.js";

/** The text before, between and after the blocks. */
function textAround(content: string, blocks: string[]): string[] | undefined {
  const parts: string[] = [];
  let from = 0;
  for (const block of blocks) {
    const at = content.indexOf(block, from);
    if (at < 0) return undefined;
    parts.push(content.slice(from, at));
    from = at + block.length;
  }
  return [...parts, content.slice(from)];
}

/** The earliest and the latest position of each part in the text. Undefined unless every part is there, as whole lines. */
function positionsOf(parts: string[], text: string): [number[], number[]] | undefined {
  const [first = "", ...between] = parts;
  const last = between.pop() ?? "";
  const end = text.length - last.length;
  // With a line break in front, a match at N is a line that begins at N in the text.
  const lines = `\n${text.slice(0, end)}`;
  if (!text.startsWith(first) || !text.endsWith(last) || end < first.length || !lines.endsWith("\n")) return undefined;
  const early: number[] = [];
  let from = first.length;
  for (const part of between) {
    const at = lines.indexOf(`\n${part}`, from);
    if (at < 0) return undefined;
    early.push(at);
    from = at + part.length;
  }
  let to = end;
  const late = between.toReversed().map((part) => {
    to = lines.lastIndexOf(`\n${part}`, to - part.length);
    return to;
  });
  return [
    [0, ...early, end],
    [0, ...late.reverse(), end],
  ];
}

/**
 * Applies a draft to a newer merge that has the same blocks, with different text around them. Returns undefined if a block
 * has changed, if the draft has edits outside the blocks, or if the position of a change is ambiguous.
 */
export function carry(work: { origin: string; text: string }, file: ConflictFile, labels: Labels): string | undefined {
  const blocks = file.blocks.map(
    ({ current, incoming }) => `<<<<<<< ${labels.current}\n${current}=======\n${incoming}>>>>>>> ${labels.incoming}\n`,
  );
  const [before, now] = [textAround(work.origin, blocks), textAround(file.content, blocks)];
  const positions = before && blocks.length > 0 && positionsOf(before, work.text);
  if (!positions || !now) return undefined;
  const [early, late] = positions;
  if (before.some((part, index) => part !== now[index] && early[index] !== late[index])) return undefined;
  return before
    .map((part, index) => now[index] + work.text.slice((early[index] as number) + part.length, early[index + 1]))
    .join("");
}
