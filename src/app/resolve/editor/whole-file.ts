// Conflicts that have no text to edit, and are settled by taking one side.

import { isSetAside } from "../../../conflicts/worktree/conflicts.js";
import type { Layout } from "../../../conflicts/worktree/layout.js";
import type { TreeEntry } from "../../../git/objects.js";
import type { WholeFile } from "../../../model/editor.js";
import type { PreparedConflict } from "../../../model/task-state.js";

type Side = "current" | "incoming";

export interface ChoosableFile {
  shown: WholeFile;
  edits: Record<Side, { path: string; entry?: TreeEntry }[]>;
}

/** Returns undefined if a folder is involved, or two kinds of entry want one name. Then a side is more than one file. */
export function choosableFile(
  { stages }: Layout,
  { path, paths, kind }: PreparedConflict,
  why: string,
): ChoosableFile | undefined {
  if (kind === "directory" || paths.some((part) => isSetAside(part, paths))) return undefined;
  if (!stages.some(({ path }) => paths.includes(path))) return undefined;
  const editsFor = (number: number) =>
    paths.map((path) => ({ path, entry: stages.find((stage) => stage.path === path && stage.stage === number) }));
  const edits = { current: editsFor(2), incoming: editsFor(3) };
  const kept = (side: Side) => edits[side].filter(({ entry }) => entry).map(({ path }) => path);
  return { shown: { path, why, current: kept("current"), incoming: kept("incoming") }, edits };
}
