// A change as the pages show it: one entry for each file, with renames found.

import { createHash } from "node:crypto";
import type { Git } from "../../../git/git.js";
import type { FileChange } from "../../../model/board.js";
import type { PathVersion } from "../../../model/task-state.js";
import { labelsOf } from "../../../model/violation.js";

const maxPatchLength = 200_000;
const maxTotalLength = 3_000_000;
/** For a file that is asked for by its path. */
const maxSingleLength = 8_000_000;

type Entry = Pick<FileChange, "path" | "from" | "change" | "before" | "after">;

/** `:<mode> <mode> <id> <id> <status>␀<path>␀`, with a second path for a rename. */
function parseEntries(records: string[]): Entry[] {
  const side = (mode = "", id = "") => (Number(mode) === 0 ? undefined : { mode, id });
  const entries: Entry[] = [];
  for (let at = 0; at < records.length; ) {
    const [beforeMode, afterMode, beforeId, afterId, status] = (records[at++] as string).slice(1).split(" ");
    const from = status?.startsWith("R") ? records[at++] : undefined;
    const [before, after] = [side(beforeMode, beforeId), side(afterMode, afterId)];
    const change = from !== undefined ? "renamed" : before && after ? "changed" : after ? "added" : "deleted";
    entries.push({ path: records[at++] as string, from, change, before, after });
  }
  return entries;
}

/** Returns one part for each entry, in git's order. A file that became a link has two parts under one heading. */
function splitByFile(patch: string): { patch: string; binary: boolean }[] {
  const parts: { heading: string; patch: string; binary: boolean }[] = [];
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const heading = part.slice(0, part.indexOf("\n"));
    const start = part.indexOf("\n@@ ");
    const body = start < 0 ? part.replace(/^(diff --git|index) .*\n/gm, "") : part.slice(start + 1);
    const binary = start < 0 && part.includes("\nBinary files ");
    const last = parts.at(-1);
    if (last?.heading === heading) Object.assign(last, { patch: last.patch + body, binary: last.binary || binary });
    else parts.push({ heading, patch: body, binary });
  }
  return parts;
}

/** Line numbers are left out, so that work which is only carried onto a newer base keeps its fingerprint. */
function fingerprintOf({ path, from, before, after }: Entry, patch: string, binary: boolean): string {
  // Bytes that are not UTF-8 all read as the same character.
  const content = binary || patch.includes("\uFFFD") ? [before?.id, after?.id] : patch.replace(/^@@ \S+ \S+/gm, "");
  const facts = JSON.stringify([path, from, before?.mode, after?.mode, content]);
  return createHash("sha256").update(facts).digest("hex").slice(0, 24);
}

/** With `only`, returns that one file, and allows it a longer patch. */
export async function filesBetween(
  git: Git,
  from: string,
  to: string,
  strays: PathVersion[] = [],
  only?: string,
): Promise<FileChange[]> {
  const compare = ["diff-tree", "-r", "-M", "--ignore-submodules=none"];
  const [records, { stdout }] = await Promise.all([
    git.records([...compare, "-z", from, to]),
    git.run([...compare, "-p", "--no-color", "--no-ext-diff", "--submodule=short", from, to]),
  ]);
  const parts = splitByFile(stdout);
  const files = parseEntries(records).flatMap((entry, index): FileChange[] => {
    if (only !== undefined && entry.path !== only) return [];
    const { patch = "", binary = false } = parts[index] ?? {};
    const own = strays.filter(({ path }) => path === entry.path || path === entry.from);
    const file = {
      ...entry,
      binary,
      fingerprint: fingerprintOf(entry, patch, binary),
      undeclared: labelsOf(own),
      undeclaredSymbols: own.flatMap(({ symbols = [] }) => symbols),
      added: patch.split("\n+").length - 1,
      removed: patch.split("\n-").length - 1,
    };
    return [{ ...file, patch }];
  });
  files.sort((a, b) => Number(b.undeclared.length > 0) - Number(a.undeclared.length > 0));
  let remaining = maxTotalLength;
  for (const file of files) {
    const size = file.patch?.length ?? 0;
    if (size > (only === undefined ? Math.min(remaining, maxPatchLength) : maxSingleLength)) file.patch = undefined;
    else remaining -= size;
  }
  return files;
}
