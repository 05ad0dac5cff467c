import pMap from "p-map";
import { UserError } from "../../../base/errors.js";
import { newId } from "../../../base/ids.js";
import { listSome } from "../../../base/words.js";
import { markersLeft, verifyReconciliation } from "../../../conflicts/verify/reconciliation.js";
import { type Layout, layOut } from "../../../conflicts/worktree/layout.js";
import { lockCommand, lockTool, regenerate } from "../../../conflicts/worktree/lockfiles.js";
import type { Parents } from "../../../conflicts/worktree/suspects.js";
import { applyTextForm } from "../../../conflicts/worktree/text-form.js";
import type { Context } from "../../../context/context.js";
import { editTree, entryAt, readBlob, setRefs, type TreeEntry } from "../../../git/objects.js";
import { maxTextMb, writeTextBlob } from "../../../git/text.js";
import type { HandResolution, Lockfile, Obstacle } from "../../../model/editor.js";
import type { ConflictKind } from "../../../model/outcome.js";
import { taskRef } from "../../../model/task.js";
import { type EditableFile, editableFile, hasMarkersLeft } from "./file.js";
import type { Sides } from "./subject.js";
import { type ChoosableFile, choosableFile } from "./whole-file.js";

const maxFiles = 200;
const maxTotalMb = 8;

/** A merge, with its conflicts grouped by how a person can resolve them. */
export interface EditorMerge {
  layout: Layout;
  files: EditableFile[];
  wholeFiles: ChoosableFile[];
  lockfiles: Lockfile[];
  obstacles: Obstacle[];
}

const reasons: Partial<Record<ConflictKind, string>> = {
  "modify/delete": "One side changed it, and the other deleted it.",
  rename: "One side renamed it, and the other renamed or deleted it.",
  binary: "It is a binary file.",
  symlink: "It is a symbolic link.",
  mode: "The sides gave it different modes.",
  directory: "The sides disagree about its folder.",
  submodule: "It is a submodule.",
};
const notText = `It is not UTF-8 text of at most ${maxTextMb} MB that git merges by line.`;

async function layOutWithoutTools(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  source: Sides,
  parents: Parents,
): Promise<Layout> {
  // Use separate refs, because a worker may be using the card's refs, and two pages may ask at the same time.
  const owner = newId("editor-");
  // Viewing a conflict runs no tool, so a conflicted lockfile keeps the incoming side's content.

  try {
    return await layOut(ctx, owner, parents, source.exactBase, { runTools: false });
  } finally {
    await setRefs(ctx.repo.git, { [taskRef(owner, "current")]: undefined, [taskRef(owner, "incoming")]: undefined });
  }
}

export async function mergeForEditor(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  source: Sides,
  parents: Parents,
): Promise<EditorMerge> {
  const { git } = ctx.repo;
  const layout = await layOutWithoutTools(ctx, source, parents);
  const merge: EditorMerge = { layout, files: [], wholeFiles: [], lockfiles: [], obstacles: [] };
  const open = layout.conflicts.filter(({ kind }) => kind !== "lockfile");
  if (open.length > maxFiles)
    return { ...merge, obstacles: [{ why: `${open.length} files conflict, and the editor's limit is ${maxFiles}.` }] };

  for (const { path } of layout.conflicts.filter(({ kind }) => kind === "lockfile")) {
    const copy = await readBlob(git, `${layout.provisional}:${path}`);
    merge.lockfiles.push({ path, tool: lockTool(path), command: lockCommand(path, copy?.toString() ?? "") });
  }
  const files = await pMap(open, (conflict) => editableFile(git, layout, conflict, source.names), { concurrency: 4 });
  for (const [index, conflict] of open.entries()) {
    const [file, why] = [files[index], reasons[conflict.kind] ?? notText];
    const whole = file ? undefined : choosableFile(layout, conflict, why);
    if (file) merge.files.push(file);
    else if (whole) merge.wholeFiles.push(whole);
    else merge.obstacles.push({ path: conflict.path, why });
  }
  const size = merge.files.reduce((sum, { shown }) => sum + Buffer.byteLength(shown.content), 0);
  if (size > maxTotalMb * 2 ** 20)
    merge.obstacles.push({ why: `The conflicted files are larger than the editor's limit of ${maxTotalMb} MB.` });
  return merge;
}

function requireOffered(given: string[], offered: string[], what: string): void {
  const others = given.filter((path, index) => !offered.includes(path) || given.indexOf(path) !== index);
  if (others.length === 0) return;
  throw new UserError("not-conflicted", `A resolution may ${what}, once each, and not ${listSome(others)}.`, [
    "Nothing was written. Make other changes in a separate commit.",
  ]);
}

function requireNone(problems: string[]): void {
  if (problems.length === 0) return;
  throw new UserError("unresolved", `It is not resolved yet: ${listSome(problems, 10)}`, ["Nothing was written."]);
}

async function regenerated(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  tree: string,
  base: string,
  { path, command }: Lockfile,
): Promise<string> {
  const made = await regenerate(ctx, tree, base, path, command);
  if ("why" in made)
    throw new UserError("not-regenerated", `${path} could not be regenerated. ${made.why}`, [
      "Nothing was written. Fix that, or continue with the incoming side's copy.",
    ]);
  const { mode } = (await entryAt(ctx.repo.git, tree, path)) as TreeEntry;
  return editTree(ctx.repo.git, tree, [{ path, entry: { mode, id: made.id } }]);
}

/** Builds the tree from a person's files, and verifies it in the same way as an agent's result. */
export async function resolvedTree(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  merge: EditorMerge,
  resolution: HandResolution,
): Promise<string> {
  const { git } = ctx.repo;
  const { layout, files, wholeFiles, lockfiles } = merge;
  const { regenerate: wanted = [], sides: chosen = [] } = resolution;
  const given = resolution.files.map(({ path }) => path);
  const locks = lockfiles.map(({ path }) => path);
  const offered = files.map(({ shown }) => shown.path);
  requireOffered(given, offered, "write only the conflicted files");
  requireOffered(wanted, locks, "regenerate only the conflicted lockfiles");
  const settled = chosen.map(({ path }) => path);
  const choosable = wholeFiles.map(({ shown }) => shown.path);
  requireOffered(settled, choosable, "take a side only for the conflicts that are not text");
  const taken = chosen.flatMap(({ path, side }) => wholeFiles[choosable.indexOf(path)]?.edits[side] ?? []);

  const fileAt = (path: string) => files[offered.indexOf(path)] as EditableFile;
  const marked = resolution.files.filter(({ path, content }) => hasMarkersLeft(fileAt(path), content));
  requireNone(marked.map(({ path }) => markersLeft(path).text));

  const edits = await pMap(
    resolution.files,
    async ({ path, content }) => {
      const { mode, form } = fileAt(path);
      return { path, entry: { mode, id: await writeTextBlob(git, applyTextForm(content, form)) } };
    },
    { concurrency: 4 },
  );
  let tree = await editTree(git, layout.provisional, [...edits, ...taken]);
  const sides = { ...layout, proposed: layout.current, accepted: layout.incoming };
  requireNone(
    (await verifyReconciliation(ctx.repo, sides, tree, [...given, ...settled, ...locks])).map(({ text }) => text),
  );
  for (const lockfile of lockfiles.filter(({ path }) => wanted.includes(path)))
    tree = await regenerated(ctx, tree, layout.base, lockfile);
  return tree;
}
