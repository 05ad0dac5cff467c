import type { Rewrite } from "./files.js";
import { settingsError } from "./json-edit.js";

export interface Markers {
  /** The start of the block's first line. */
  begin: string;
  end: string;
}

/**
 * Replaces the marked block with `block` (markers included), or appends it. If `block` is undefined, removes the block.
 */
export function withBlock(file: string, text = "", { begin, end }: Markers, block?: string): string {
  const newLine = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = block?.replace(/\r?\n/g, newLine);
  const start = text.indexOf(begin);
  // Always add exactly one line break before the block, so that removing it restores the original bytes.
  if (start < 0) return lines === undefined ? text : text + (text && newLine) + lines + newLine;
  const stop = text.indexOf(end, start);
  if (stop < 0) throw settingsError(file, `has a line "${begin}" with no "${end}" after it`);
  const [above, below] = [text.slice(0, start), text.slice(stop + end.length)];
  if (lines !== undefined) return above + lines + below;
  const rest = below.replace(/^\r?\n/, "");
  return (rest && !above.endsWith(newLine + newLine) ? above : above.replace(/\r?\n$/, "")) + rest;
}

const markers = { begin: "<!-- ambit: begin", end: "<!-- ambit: end -->" };
const instructionBlock = /<!-- ambit: begin, for (.*?) -->\r?\n(.*?)\r?\n<!-- ambit: end -->/s;

/**
 * Adds an agent's instructions to a file, or removes them if `instructions` is undefined. Several CLIs may share one
 * file, so the block lists them, and is removed with the last one.
 */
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
