import { isUtf8 } from "node:buffer";
import type { Git } from "./git.js";
import { readBlob } from "./objects.js";

/** Larger files are generated or data, and would take seconds to parse. */
export const maxTextMb = 2;

/** Reads a blob as text, keeping any BOM. Undefined if the blob is missing, too large, binary or not UTF-8. */
export async function readTextBlob(git: Git, name: string): Promise<string | undefined> {
  const bytes = await readBlob(git, name);
  return bytes && bytes.length <= maxTextMb * 2 ** 20 && isUtf8(bytes) && !bytes.includes(0)
    ? bytes.toString()
    : undefined;
}

export function writeTextBlob(git: Git, text: string): Promise<string> {
  return git.line(["hash-object", "-w", "--no-filters", "--stdin"], { input: text });
}
