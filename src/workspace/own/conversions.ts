import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import { attempt } from "../../base/attempt.js";
import { statOf } from "../../base/files.js";
import { gitIn, type Slot } from "../../context/slots.js";
import type { Change } from "../../git/objects.js";
import { readHandover } from "./handover.js";

// Git converts a file on its way to the disk and back: line endings, encodings and filters. The way back does not
// always give what was stored, and a file that nobody touched then looks changed.

const maxComparedBytes = 2 ** 26;

export function bytesOnDisk(slot: Slot, path: string): Buffer | undefined {
  const file = join(slot.path, path);
  return attempt(() => {
    const stats = statOf(file);
    return stats?.isFile() && stats.size <= maxComparedBytes ? readFileSync(file) : undefined;
  });
}

/** Whether these bytes, with no conversion, are the blob `id`. */
export function isBlob(bytes: Buffer, id: string): boolean {
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

/** What a checkout of `blob` writes to `path`, and whether a filter failed on the way. */
export async function checkedOut(slot: Slot, path: string, blob: string): Promise<{ bytes: Buffer; failed: boolean }> {
  const { bytes, stderr } = await gitIn(slot).run(["cat-file", "--filters", `--path=${path}`, blob], {
    exits: [0, 128],
  });
  return { bytes, failed: /external filter .* failed/.test(stderr) };
}

export interface Conversions {
  /** The file on disk is just as git checked it out. */
  untouched: Change[];
  /** The file was edited in its stored form, because its filter failed. Git would encode it a second time. */
  undecoded: string[];
}

export async function findConversions(slot: Slot, changes: Change[]): Promise<Conversions> {
  const found: Conversions = { untouched: [], undecoded: [] };
  // A task that changes the rules may well mean to convert the files.
  const changesRules = changes.some(({ path }) => /(^|\/)\.gitattributes$/.test(path));
  const hasFilters = readHandover(slot)?.filters;
  const examine = async (change: Change) => {
    const { path, before, after } = change;
    const bytes = before?.mode.startsWith("100") && after && before.id !== after.id && bytesOnDisk(slot, path);
    if (!bytes || !before || (isBlob(bytes, after.id) && !hasFilters)) return;
    if (isBlob(bytes, before.id) && !changesRules) return void found.untouched.push(change);
    const original = await checkedOut(slot, path, before.id);
    if (original.bytes.equals(bytes) && (original.failed || !changesRules)) found.untouched.push(change);
    else if (original.failed && !isBlob(bytes, after.id)) found.undecoded.push(path);
  };
  await pMap(changes, examine, { concurrency: 4 });
  return found;
}
