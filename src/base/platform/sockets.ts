import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../attempt.js";
import { realPath } from "../files.js";

/** A socket's path has room for 104 bytes on macOS and 108 on Linux, with the closing NUL. A longer one is cut short. */
const maxSocketPath = 103;

/** Makes a private folder that leaves `room` bytes for the name of a socket in it, even if TMPDIR is long or missing. */
export function makeSocketFolder(room: number): string {
  const makeIn = (parent: string) => mkdtempSync(join(parent, "ambit-"));
  // Sandboxes and git know a folder only by its real path.
  const [usual, short] = [realPath(tmpdir()), realPath("/tmp")];
  const fits = Buffer.byteLength(join(usual, "ambit-XXXXXX/")) + room <= maxSocketPath;
  const [first, second] = fits ? [usual, short] : [short, usual];
  return attempt(() => makeIn(first)) ?? makeIn(second);
}
