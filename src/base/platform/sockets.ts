import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../attempt.js";

/** A socket's path has room for 104 bytes on macOS and 108 on Linux, with the closing NUL. A longer one is cut short. */
const maxSocketPath = 103;

/** Makes a private folder that leaves `room` bytes for the name of a socket in it, even if TMPDIR is long or missing. */
export function makeSocketFolder(room: number): string {
  const makeIn = (parent: string) => mkdtempSync(join(parent, "ambit-"));
  const fits = Buffer.byteLength(join(tmpdir(), "ambit-XXXXXX/")) + room <= maxSocketPath;
  const [first, second] = fits ? [tmpdir(), "/tmp"] : ["/tmp", tmpdir()];
  return attempt(() => makeIn(first)) ?? makeIn(second);
}
