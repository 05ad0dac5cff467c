import { splitAtMarkers } from "../../../conflicts/worktree/hunks.js";
import type { Layout } from "../../../conflicts/worktree/layout.js";
import { splitLines, type TextForm, textFormOf, withLf, withoutBom } from "../../../conflicts/worktree/text-form.js";
import { type Versions, versionsOf } from "../../../conflicts/worktree/versions.js";
import type { Git } from "../../../git/git.js";
import { entryAt } from "../../../git/objects.js";
import { readTextBlob } from "../../../git/text.js";
import type { Block, ConflictFile } from "../../../model/editor.js";
import type { PreparedConflict } from "../../../model/task-state.js";
import type { Source } from "../../cards/source.js";
import { leftoverMarkers, markerLike, underlinesOf } from "./leftovers.js";

export interface EditableFile {
  shown: Omit<ConflictFile, "intents">;
  mode: string;
  form: TextForm;
}

/** Returns the provisional file with the names of the sides on its markers, and each ancestor's text separately. */
function formatForEditor(path: string, file: Versions, text: string, names: Source["names"]) {
  const raw = splitLines(text);
  const { hunks, around } = splitAtMarkers(file);
  const lines: string[][] = [];
  const blocks: Block[] = [];
  const from = (start: number, count: number, atTop: boolean) =>
    raw.slice(start, start + count).map((line, index) => (atTop && index === 0 ? withoutBom(line) : line));
  lines.push(from(0, around[0]?.length ?? 0, true));
  for (const [index, hunk] of hunks.entries()) {
    const after = around[index + 1]?.length ?? 0;
    const end = (hunks[index + 1]?.line ?? raw.length + 1) - 1 - after;
    const incomingAt = end - 1 - hunk.incoming.length;
    const atTop = hunk.line === 1;
    const current = from(hunk.line, hunk.current.length, atTop);
    const ancestor = from(incomingAt - 1 - hunk.base.length, hunk.base.length, atTop);
    const incoming = from(incomingAt, hunk.incoming.length, atTop);
    const eol = raw[hunk.line - 1]?.endsWith("\r\n") ? "\r\n" : "\n";
    lines.push([`<<<<<<< ${names.current}${eol}`], current, [`=======${eol}`], incoming);
    lines.push([`>>>>>>> ${names.incoming}${eol}`], from(end, after, false));
    const plain = (part: string[]) => withLf(part.join(""));
    blocks.push({ current: plain(current), ancestor: plain(ancestor), incoming: plain(incoming) });
  }
  const ownMarkers = [...around, ...hunks.flatMap(({ current, incoming }) => [current, incoming])]
    .flat()
    .filter((line) => markerLike.test(line));
  const underlines = underlinesOf(path, hunks, around);
  return {
    lines: lines.flat(),
    blocks,
    ownMarkers,
    underlines,
    endsInBlock: hunks.length > 0 && around.at(-1)?.length === 0,
  };
}

/** Returns undefined if the conflict cannot be resolved by editing one UTF-8 text file. */
export async function editableFile(
  git: Git,
  layout: Layout,
  { path, paths, kind, markers, detail }: PreparedConflict,
  names: Source["names"],
): Promise<EditableFile | undefined> {
  const isFlagged = kind === "duplicate" || kind === "changelog";
  if (paths.length > 1 || !(isFlagged || (markers && (kind === "text" || kind === "add/add")))) return undefined;
  const [entry, [versions]] = await Promise.all([
    entryAt(git, layout.provisional, path),
    versionsOf(git, layout, [path], layout.provisional),
  ]);
  const text = entry && (await readTextBlob(git, entry.id));
  if (!entry || !versions || text === undefined) return undefined;
  const { lines, blocks, ownMarkers, underlines, endsInBlock } = formatForEditor(path, versions, text, names);
  if (blocks.length === 0 && !isFlagged) return undefined;

  const sides = { base: versions.base?.text, current: versions.current?.text, incoming: versions.incoming?.text };
  const content = withLf(lines.join(""));
  return {
    shown: { path, content, blocks, ownMarkers, underlines, detail },
    mode: entry.mode,
    form: textFormOf(sides, lines, endsInBlock),
  };
}

/** Stricter than the test for an agent: the editor's middle marker is not taken for an underline in prose. */
export function hasMarkersLeft({ shown }: EditableFile, content: string): boolean {
  return leftoverMarkers(shown, content.split(/\r?\n/)).length > 0;
}
