import { isUtf8 } from "node:buffer";
import type { Git } from "./git.js";
import { readBlob } from "./objects.js";

/** Larger files are generated or data, and would take seconds to parse. */
export const largestTextMb = 2;

/** A blob as text that turns back into the very same bytes, BOM and all. Undefined if it is missing, or no such text. */
export async function readTextBlob(git: Git, name: string): Promise<string | undefined> {
  const bytes = await readBlob(git, name);
  return bytes && bytes.length <= largestTextMb * 2 ** 20 && isUtf8(bytes) && !bytes.includes(0)
    ? bytes.toString()
    : undefined;
}

export function writeTextBlob(git: Git, text: string): Promise<string> {
  return git.line(["hash-object", "-w", "--no-filters", "--stdin"], { input: text });
}
