import { isAbsolute, join } from "node:path";
import type { Edit } from "./edits.js";
import { patchEdits } from "./patch.js";
import { folderAfter } from "./shell-folder.js";

const patchText = /(\*\*\* Begin Patch[ \t\r]*\n.*?(?:\n\*\*\* End Patch|$))/s;
const patchCommand = /(?:^|[\s;&|(/])apply_?patch(?![\w.-])/;

function pathFrom(path: string, folder: string | undefined): string {
  if (folder === "" || isAbsolute(path)) return path;
  if (folder !== undefined) return join(folder, path);
  throw new Error("Ambit cannot tell in which folder this patch is applied. Send it alone, with plain paths.");
}

/** The edits in the patches that a shell command passes to `apply_patch`. Other shell writes cannot be predicted. */
export function shellEdits(command: string): Edit[] {
  const pieces = command.split(patchText);
  if (!pieces.some((piece, index) => index % 2 === 0 && patchCommand.test(piece))) return [];
  const edits: Edit[] = [];
  let script = "";
  for (let index = 1; index < pieces.length; index += 2) {
    script += pieces[index - 1];
    const folder = folderAfter(script);
    // The new text is predictable only for a single patch in a here-document. The shell unquotes a patch that is an
    // argument, and a second patch may depend on the first.
    const literal = /<<[^\n]*\n$/.test(script) && pieces.length === 3;
    for (const { apply, ...edit } of patchEdits(pieces[index] as string))
      edits.push({ ...edit, path: pathFrom(edit.path, folder), ...(literal && apply && { apply }) });
  }
  return edits;
}
