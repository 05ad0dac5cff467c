import { createHash } from "node:crypto";
import { join } from "node:path";
import { quote } from "shlex";
import { listSome, shortId } from "../base/words.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { listSlots, type Slot, updateSlot } from "../context/slots.js";
import { Git } from "../git/git.js";
import { editTree, lookUp, privateCommit, setRefs } from "../git/objects.js";
import { type Task, taskRef } from "../model/task.js";
import { leftBehind, tipsBeyond, touchedCommits } from "./own/commits.js";
import { readHandover, updateHandover } from "./own/handover.js";
import { describeLeftOut, findLeftOut, withLeftOut } from "./own/left-out.js";
import { maxUntrackedMb, type Snapshot } from "./snapshot.js";

type Work = Pick<Snapshot, "tree" | "head" | "otherHeads">;

async function saveNested(
  { repo, output }: Context<"repo" | "output">,
  slot: Slot,
  task: string,
  folder: string,
): Promise<void> {
  const source = join(slot.path, folder);
  if (!(await lookUp(new Git(source), ["HEAD"]))[0]) return;
  const refs = `${taskRef(task, "nested")}/${createHash("sha256").update(folder).digest("hex").slice(0, 8)}`;
  const quietly = ["-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
  await repo.git.run([
    "-c",
    "protocol.file.allow=always",
    "fetch",
    ...quietly,
    source,
    `+HEAD:${refs}/HEAD`,
    `+refs/heads/*:${refs}/heads/*`,
  ]);
  output.note(
    `${folder} is a git repository of its own. Its files count as ordinary files, and its commits are saved under ${refs}.`,
  );
}

const maxTries = 3;

/** Each save has the previous save as a parent, so all saved work is reachable from the task's `work` ref. */
async function extendWorkRef(repo: Repo, task: string, snapshot: Work, tries = maxTries): Promise<string> {
  const ref = taskRef(task, "work");
  // The journal has the last save, unless a process died before recording it.
  const previous = tries === maxTries ? (await repo.store.task(task)).saved : (await lookUp(repo.git, [ref]))[0]?.id;
  const parents = [snapshot.head, ...snapshot.otherHeads, ...(previous ? [previous] : [])];
  const commit = await privateCommit(repo.git, snapshot.tree, parents, `Work of ${task}`);
  const { code } = await repo.git.run(["update-ref", ref, commit, previous ?? ""], {
    exits: tries > 0 ? [0, 128] : [0],
  });
  return code === 0 ? commit : extendWorkRef(repo, task, snapshot, tries - 1);
}

/** Saves a workspace's files, and every commit that was made in it, unless all that is already saved. */
async function saveHistory(repo: Repo, slot: Slot, task: string, work: Work, staged?: string): Promise<boolean> {
  const { tree, head } = work;
  const saved = readHandover(slot)?.saved ?? [];
  const touched = (await touchedCommits(slot)).filter((id) => id !== head && !saved.includes(id));
  const otherHeads = [...work.otherHeads, ...(await tipsBeyond(repo.git, touched, [head]))];
  if (staged && !saved.includes(staged))
    otherHeads.push(await privateCommit(repo.git, staged, [head], `Staged in ${task}`));
  if (slot.saved?.tree === tree && slot.saved.head === head && otherHeads.length === 0) return false;
  const commit = await extendWorkRef(repo, task, { tree, head, otherHeads });
  await repo.transact((tx) => tx.append(task, "work.saved", { commit, workspace: slot.path }));
  updateSlot(slot, { saved: { tree, head } });
  if (touched.length > 0 || staged) updateHandover(slot, { saved: [...saved, ...touched, staged ?? []].flat() });
  return true;
}

/** Saves the claimed files that are no part of the work, and returns the notes that name all that are left out. */
async function saveLeftOut({ git, store }: Repo, slot: Slot, task: string, snapshot: Snapshot) {
  const leftOut = await findLeftOut(slot, (await store.task(task)).scope, snapshot);
  const ref = `${taskRef(task, "work")}-left-out`;
  const notes = describeLeftOut(task, leftOut, (path) => `git show ${quote(`${ref}:${path}`)}`);
  if (!leftOut.some(({ isSaved }) => isSaved)) return { notes, isNew: false };
  const tree = await withLeftOut(slot, snapshot.tree, leftOut);
  const [previous, previousTree] = await lookUp(git, [ref, `${ref}^{tree}`]);
  if (previousTree?.id === tree) return { notes, isNew: false };
  await setRefs(git, { [ref]: await privateCommit(git, tree, previous ? [previous.id] : [], `Left out of ${task}`) });
  return { notes, isNew: true };
}

async function nameLeftBehind(
  { repo, output }: Context<"repo" | "output">,
  slot: Slot,
  task: string,
  work: Work,
): Promise<boolean> {
  const left = await leftBehind(repo.git, slot, work);
  for (const kind of ["commit", "stash"] as const) {
    const ids = left.filter((it) => it.kind === kind).map(({ id }) => shortId(id));
    const command = kind === "commit" ? "git log -p" : "git stash show -p -u";
    if (ids.length > 0)
      output.note(
        `Left out of ${task}, because its agent left the ${kind} behind: ${listSome(ids)}. It is saved: ${command} ${ids[0]}`,
      );
  }
  return left.length > 0;
}

/**
 * Saves a snapshot under the task's refs, with all that its agent made and the snapshot lacks. That is named if it is
 * new, or if the save is for the task's `result`. Returns whether it named anything.
 */
export async function saveWork(
  ctx: Context<"repo" | "output">,
  slot: Slot,
  task: string,
  snapshot: Snapshot,
  { result = false } = {},
): Promise<boolean> {
  const { repo, output } = ctx;
  for (const folder of snapshot.nested) await saveNested(ctx, slot, task, folder);
  const edits = snapshot.staged.map(({ path, after }) => ({ path, entry: after }));
  const staged = edits.length > 0 ? await editTree(repo.git, snapshot.tree, edits) : undefined;
  const isNew = await saveHistory(repo, slot, task, snapshot, staged === snapshot.tree ? undefined : staged);
  const leftOut = await saveLeftOut(repo, slot, task, snapshot);
  if (!isNew && !result && !leftOut.isNew) return false;
  for (const note of leftOut.notes) output.note(note);
  return (await nameLeftBehind(ctx, slot, task, snapshot)) || leftOut.notes.length > 0;
}

/** Saves the commits of a workspace whose folder was deleted. They remain because git stores HEAD elsewhere. */
export async function saveCommitsOfDeleted(ctx: Context<"repo" | "output">, { id, workspace }: Task): Promise<void> {
  if (!workspace) return;
  const slot = listSlots(ctx.repo.location.commonDir).find(({ task, path }) => task === id && path === workspace);
  if (slot) await saveCommitsOf(ctx, slot, id);
}

/** The same, for a worktree that is at hand. */
export async function saveCommitsOf(ctx: Context<"repo" | "output">, deleted: Slot, task: string): Promise<void> {
  if (!deleted.saved) return;
  const git = new Git(ctx.repo.checkout, deleted.gitDir);
  const [head, tree] = await lookUp(git, ["HEAD", "HEAD^{tree}"]);
  if (!head || !tree) return;
  const work = {
    ...(head.id === deleted.saved.head ? deleted.saved : { head: head.id, tree: tree.id }),
    otherHeads: [],
  };
  if (await saveHistory(ctx.repo, deleted, task, work)) await nameLeftBehind(ctx, deleted, task, work);
}

/** Describes content that cannot be saved under a ref. A workspace with such content must not be reset. */
export function whyUnsaveable({ oversized, submodules }: Snapshot): string | undefined {
  if (oversized.length > 0) return `${listSome(oversized)}: untracked and over ${maxUntrackedMb} MB`;
  return submodules.length > 0 ? `work inside the submodule ${listSome(submodules)}` : undefined;
}
