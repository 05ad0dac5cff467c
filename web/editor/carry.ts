import type { ConflictFile } from "../../src/api/page-types.js";
import type { Labels } from "./blocks.js";

/** The text before, between and after the blocks. */
function around(content: string, blocks: string[]): string[] | undefined {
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

/** The first and the last place where each part can begin, if the text has them all, on lines of their own. */
function placesOf(parts: string[], text: string): [number[], number[]] | undefined {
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
 * Moves work onto a later merge that has the same blocks, with other text around them. Undefined if a block has changed,
 * if the work reaches outside the blocks, or if there is any doubt where a change belongs.
 */
export function carry(work: { origin: string; text: string }, file: ConflictFile, labels: Labels): string | undefined {
  const blocks = file.blocks.map(
    ({ current, incoming }) => `<<<<<<< ${labels.current}\n${current}=======\n${incoming}>>>>>>> ${labels.incoming}\n`,
  );
  const [before, now] = [around(work.origin, blocks), around(file.content, blocks)];
  const places = before && blocks.length > 0 && placesOf(before, work.text);
  if (!places || !now) return undefined;
  const [early, late] = places;
  if (before.some((part, index) => part !== now[index] && early[index] !== late[index])) return undefined;
  return before
    .map((part, index) => now[index] + work.text.slice((early[index] as number) + part.length, early[index + 1]))
    .join("");
}
