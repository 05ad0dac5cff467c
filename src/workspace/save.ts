import { createHash } from "node:crypto";
import { join } from "node:path";
import { listSome } from "../base/words.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { listSlots, type Slot, updateSlot } from "../context/slots.js";
import { Git } from "../git/git.js";
import { lookUp, privateCommit } from "../git/objects.js";
import { type Task, taskRef } from "../model/task.js";
import { maxUntrackedMb, type Snapshot } from "./snapshot.js";

type Work = Pick<Snapshot, "tree" | "head" | "otherHeads" | "nested">;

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

/** Saves a snapshot under the task's ref, unless it is already saved or nothing has changed. */
export async function saveWork(
  ctx: Context<"repo" | "output">,
  slot: Slot,
  task: string,
  snapshot: Work,
): Promise<void> {
  for (const folder of snapshot.nested) await saveNested(ctx, slot, task, folder);
  const { tree, head, otherHeads } = snapshot;
  if (slot.saved?.tree === tree && slot.saved.head === head && otherHeads.length === 0) return;
  const commit = await extendWorkRef(ctx.repo, task, snapshot);
  await ctx.repo.transact((tx) => tx.append(task, "work.saved", { commit, workspace: slot.path }));
  updateSlot(slot, { saved: { tree, head } });
}

/** Saves the commits of a workspace whose folder was deleted. They remain because git stores HEAD elsewhere. */
export async function saveCommitsOfDeleted(ctx: Context<"repo" | "output">, { id, workspace }: Task): Promise<void> {
  if (!workspace) return;
  const slot = listSlots(ctx.repo.location.commonDir).find(({ task, path }) => task === id && path === workspace);
  if (!slot?.saved) return;
  const [head, tree] = await lookUp(new Git(ctx.repo.checkout, slot.gitDir), ["HEAD", "HEAD^{tree}"]);
  if (head && tree && head.id !== slot.saved.head)
    await saveWork(ctx, slot, id, { head: head.id, tree: tree.id, otherHeads: [], nested: [] });
}

/** Describes content that cannot be saved under a ref. A workspace with such content must not be reset. */
export function whyUnsaveable({ oversized, submodules }: Snapshot): string | undefined {
  if (oversized.length > 0) return `${listSome(oversized)}: untracked and over ${maxUntrackedMb} MB`;
  return submodules.length > 0 ? `work inside the submodule ${listSome(submodules)}` : undefined;
}
