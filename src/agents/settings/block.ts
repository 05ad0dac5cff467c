import type { Rewrite } from "./files.js";
import { unreadable } from "./json-edit.js";

export interface Markers {
  /** How the block's first line begins. */
  begin: string;
  end: string;
}

/** Puts `block`, markers included, where the old one was or else at the end. Without a block, takes the old one out. */
export function withBlock(file: string, text = "", { begin, end }: Markers, block?: string): string {
  const newLine = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = block?.replace(/\r?\n/g, newLine);
  const start = text.indexOf(begin);
  // One line break before it whatever the file ends with, so that taking it out restores the very bytes.
  if (start < 0) return lines === undefined ? text : text + (text && newLine) + lines + newLine;
  const stop = text.indexOf(end, start);
  if (stop < 0) throw unreadable(file, `has a line "${begin}" with no "${end}" after it`);
  const [above, below] = [text.slice(0, start), text.slice(stop + end.length)];
  if (lines !== undefined) return above + lines + below;
  const rest = below.replace(/^\r?\n/, "");
  return (rest && !above.endsWith(newLine + newLine) ? above : above.replace(/\r?\n$/, "")) + rest;
}

const markers = { begin: "<!-- ambit: begin", end: "<!-- ambit: end -->" };
const instructionBlock = /<!-- ambit: begin, for (.*?) -->\r?\n(.*?)\r?\n<!-- ambit: end -->/s;

/** CLIs may share a file, so the block names those that it serves, and goes with the last. */
export function instructionsFor(agent: string, instructions?: string): Rewrite {
  return (text, file) => {
    const [, names, old] = instructionBlock.exec(text ?? "") ?? [];
    const agents = new Set(names?.split(", "));
    if (instructions !== undefined) agents.add(agent);
    else if (!agents.delete(agent)) return text;
    const first = `${markers.begin}, for ${[...agents].sort().join(", ")} -->`;
    const block = agents.size > 0 ? [first, instructions?.trim() ?? old, markers.end].join("\n") : undefined;
    return withBlock(file, text, markers, block) || undefined;
  };
}
