import { isUtf8 } from "node:buffer";
import { type Git, joinNul } from "../../git/git.js";

export interface Blob {
  id: string;
  /** Undefined for a binary file. Text that is not UTF-8 is read as Latin-1, so that different lines stay different. */
  text: string | undefined;
}

/** Reads many names, such as `HEAD:src/a.ts`, in one process. A name that is missing or not a file has no entry. */
export async function readBlobs(git: Git, wanted: string[]): Promise<Map<string, Blob>> {
  const names = [...new Set(wanted)];
  const blobs = new Map<string, Blob>();
  if (names.length === 0) return blobs;
  const { bytes } = await git.run(["cat-file", "--batch", "-z"], { input: joinNul(names) });
  let at = 0;
  for (const name of names) {
    // Git prints a missing name unchanged, including any line breaks.
    const missing = Buffer.from(`${name} missing\n`);
    if (bytes.subarray(at, at + missing.length).equals(missing)) {
      at += missing.length;
      continue;
    }
    const start = bytes.indexOf("\n", at) + 1;
    const [, id, type, size] = /^(\w+) (\w+) (\d+)\n$/.exec(bytes.toString("latin1", at, start)) ?? [];
    const content = bytes.subarray(start, start + Number(size ?? 0));
    at = id ? start + content.length + 1 : start;
    if (id && type === "blob") blobs.set(name, { id, text: decode(content) });
  }
  return blobs;
}

/** Uses git's own test for a binary file, so that every file that git adds conflict markers to can be read. */
function decode(bytes: Buffer): string | undefined {
  return bytes.subarray(0, 8000).includes(0) ? undefined : bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}
