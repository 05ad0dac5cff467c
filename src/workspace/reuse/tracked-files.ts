// A checkout rewrites only the files that git takes to have changed. In two cases that leaves what a clone would not have.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText, statOf } from "../../base/files.js";
import { gitIn, type Slot } from "../../context/slots.js";

function indexOf({ gitDir }: Slot): string {
  return join(gitDir, "index");
}

/** Without its index, the next checkout writes every file. */
function forgetFiles(slot: Slot): void {
  rmSync(indexOf(slot), { force: true });
}

/** Runs a check. If it told git to overlook a file, as `--skip-worktree` does, that is undone. */
export async function withIndexWatch<T>(slot: Slot, check: () => Promise<T>): Promise<T> {
  const before = statOf(indexOf(slot))?.ctimeMs;
  const result = await check();
  if (statOf(indexOf(slot))?.ctimeMs === before) return result;
  const entries = await gitIn(slot).records(["ls-files", "-v", "-z"], { exits: [0, 128] });
  if (entries.some((entry) => /^[a-zS]/.test(entry))) forgetFiles(slot);
  return result;
}

/** Call this after a checkout. Returns whether it must be repeated, because other attributes now apply to old files. */
export async function attributesChanged(slot: Slot): Promise<boolean> {
  const record = join(slot.gitDir, "attributes-used");
  // The index holds its paths as text, though it may shorten their start. Most projects need no process here.
  const mayHaveAny = statOf(indexOf(slot)) && readFileSync(indexOf(slot)).includes("attributes\0");
  const now = mayHaveAny ? await gitIn(slot).line(["ls-files", "-s", "--", ":(glob)**/.gitattributes"]) : "";
  const before = readText(record);
  if (before === now) return false;
  if (before !== undefined) forgetFiles(slot);
  writeFileSync(record, now);
  return before !== undefined;
}
