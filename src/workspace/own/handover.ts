import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { readJson, statOf, writeJson } from "../../base/files.js";
import type { Slot } from "../../context/slots.js";
import type { ReflogEntry } from "../../git/reflog.js";

/** A workspace as its task received it. A workspace that an earlier release made has no such record. */
export interface Handover {
  task: string;
  /** The files that the workspace was to have. */
  tree: string;
  /** In milliseconds. */
  at: number;
  /** The length of HEAD's reflog. Set-up may have added to it. */
  earlierSteps: number;
  /** The same for each of the target's refs. */
  logged: Record<string, number>;
  /** The mark of the index file. While that is the same, nothing has been staged. */
  index?: string;
  /** Whether the repository has filters, which may change a file on checkout alone. */
  filters: boolean;
  /** If the set-up or a filter changed the files: a commit of the result. */
  altered?: string;
  /** The marks of the `copy` files, and of the files that the set-up created. */
  provided: Record<string, string>;
  /** The entries that the user's stash had when the workspace was handed over, or when a turn began. */
  stash: ReflogEntry[];
  /** Those of them that the agent took, and that the stash has been given back. */
  putBack?: string[];
  /** The branches that existed. Recorded only if the user runs the agent, since no guard then sees which are its own. */
  branches?: string[];
  /** The commits and staged trees that are already saved. */
  saved?: string[];
}

function fileOf({ gitDir }: Slot): string {
  return join(gitDir, "ambit-handover.json");
}

export function readHandover(slot: Slot): Handover | undefined {
  // A record that a power cut has damaged counts as none.
  const found = slot.kind === "work" ? attempt(() => readJson<Handover>(fileOf(slot))) : undefined;
  return found?.task === slot.task ? found : undefined;
}

export function writeHandover(slot: Slot, handover: Handover): void {
  writeJson(fileOf(slot), handover);
}

export function updateHandover(slot: Slot, change: Partial<Handover>): void {
  const handover = readHandover(slot);
  if (handover) writeHandover(slot, { ...handover, ...change });
}

export function indexMark({ gitDir }: Slot): string {
  const stats = statOf(join(gitDir, "index"));
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

const maxHashedBytes = 2 ** 21;

/** Changes when a file's content does. A small file that is only written again keeps its mark. */
export function contentMark(slot: Slot, path: string): string | undefined {
  const file = join(slot.path, path);
  const stats = attempt(() => statOf(file));
  if (!stats?.isFile()) return undefined;
  const bytes = stats.size <= maxHashedBytes && attempt(() => readFileSync(file));
  return bytes ? createHash("sha256").update(bytes).digest("base64") : `${stats.size} ${stats.mtimeMs}`;
}

/** The provided files whose content the agent has changed. */
export function rewrittenProvided(slot: Slot): string[] {
  const { provided = {}, at = 0 } = readHandover(slot) ?? {};
  // File times are a little behind the clock.
  const isTouched = (path: string) => (attempt(() => statOf(join(slot.path, path)))?.ctimeMs ?? 0) > at - 2000;
  return Object.keys(provided).filter((path) => isTouched(path) && contentMark(slot, path) !== provided[path]);
}
