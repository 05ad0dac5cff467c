import { isAbsolute, join } from "node:path";
import type { Edit } from "./hook-edits.js";
import { patchEdits } from "./patch.js";

const patchText = /(\*\*\* Begin Patch[ \t\r]*\n.*?(?:\n\*\*\* End Patch|$))/s;
const patchCommand = /(?:^|[\s;&|(/])apply_?patch(?![\w.-])/;

const quoted = String.raw`'[^']*'|"(?:\\.|[^"\\])*"`;
const word = String.raw`(?:${quoted}|\\.|[^\s;&|()'"\\])+`;
// Strings and closed subshells are matched only so that a `cd` within them is passed over.
const cdCommand = new RegExp(
  String.raw`(?<=^|[\n;&|({])\s*cd\s+(?:--\s+)?(${word})|${quoted}|\((?:${quoted}|[^()'"])*\)`,
  "g",
);

function unquoted(text: string): string {
  const bare = text.replace(/'[^']*'|\\./g, "");
  if (/[$`]|^~|^-$/.test(bare))
    throw new Error(`Ambit cannot tell where "cd ${text}" leads. Send the patch with plain paths instead.`);
  return text.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, single, double, escaped) => single ?? double ?? escaped);
}

const from = (folder: string, path: string) => (folder === "" || isAbsolute(path) ? path : join(folder, path));

/** The edits of patches that a shell command gives to `apply_patch`. Other writes of a shell cannot be foreseen. */
export function shellEdits(command: string): Edit[] {
  const pieces = command.split(patchText);
  if (!pieces.some((piece, index) => index % 2 === 0 && patchCommand.test(piece))) return [];
  const edits: Edit[] = [];
  let folder = "";
  for (let index = 1; index < pieces.length; index += 2) {
    const script = pieces[index - 1] as string;
    for (const [, target] of script.matchAll(cdCommand)) if (target) folder = from(folder, unquoted(target));
    // In an argument the shell undoes quoting first, and a second patch may build on the first.
    const literal = /<<[^\n]*\n$/.test(script) && pieces.length === 3;
    for (const { apply, ...edit } of patchEdits(pieces[index] as string))
      edits.push({ ...edit, path: from(folder, edit.path), ...(literal && apply && { apply }) });
  }
  return edits;
}
