// The patch format of Codex, which OpenCode also takes:
//
//   *** Begin Patch
//   *** Add File: new.txt
//   +line
//   *** Update File: old.txt
//   *** Move to: moved.txt
//   @@ a line above the change
//    context
//   -before
//   +after
//   *** Delete File: gone.txt
//   *** End Patch
import { normalize } from "node:path";
import type { Edit, EditReader } from "./edits.js";
import { requiredText } from "./fields.js";
import { applyHunks } from "./patch-hunks.js";

interface Section {
  kind: string;
  path: string;
  movesTo?: string;
  body: string[];
}

const header = /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

function sectionsOf(patch: string): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const line of patch.split(/\r?\n/)) {
    // Codex accepts an indented header, except within an update, where it is a line of context.
    const trimmed = open?.kind === "Update File" ? line.trimEnd() : line.trim();
    const [, kind, rest = ""] = header.exec(trimmed) ?? [];
    const path = rest.trim();
    if (kind && !path) throw new Error(`The patch has a line "${trimmed}" without a path.`);
    if (kind === "Move to" && open?.kind === "Update File" && !open.movesTo) open.movesTo = path;
    else if (kind) {
      open = { kind, path, body: [] };
      sections.push(open);
    } else if (trimmed === "*** End Patch") open = undefined;
    else open?.body.push(line);
  }
  return sections;
}

function editsOf({ kind, path, movesTo, body }: Section): Edit[] {
  if (kind === "Delete File") return [{ path, deletes: true }];
  // The moved file's new text is unknown: it depends on the text at the old path, which `apply` does not get.
  if (movesTo) return [{ path, deletes: true }, { path: movesTo }];
  if (kind === "Update File")
    return [{ path, apply: (before) => (before === undefined ? undefined : applyHunks(before, body)) }];
  if (kind !== "Add File" || !body.every((line) => line.startsWith("+"))) return [{ path }];
  return [{ path, apply: () => body.map((line) => `${line.slice(1)}\n`).join("") }];
}

function composeEdits(first: Edit, second: Edit): Edit {
  const { apply } = second;
  if (!apply) return second;
  return { path: second.path, apply: (before) => apply(first.apply?.(before)) };
}

/** Returns one edit for each path that the patch changes, even if several sections name that path. */
export function patchEdits(patch: string): Edit[] {
  const edits = new Map<string, Edit>();
  for (const edit of sectionsOf(patch).flatMap(editsOf)) {
    const key = normalize(edit.path);
    const earlier = edits.get(key);
    edits.set(key, earlier ? composeEdits(earlier, edit) : edit);
  }
  if (edits.size === 0) throw new Error("The patch names no file.");
  return [...edits.values()];
}

/** Reads a tool call that has a patch in the parameter `key`. */
export function patchIn(key: string): EditReader {
  return (input) => patchEdits(requiredText(input, key));
}
