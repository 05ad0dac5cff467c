import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { changesBetween, lookUp, mergeBase } from "../../git/objects.js";
import { fetchProposal } from "../../landing/proposals.js";
import type { Changes, FileChange } from "../../model/board.js";
import { commitToRead } from "../../model/cards/card.js";
import type { Task } from "../../model/task.js";
import type { PathVersion } from "../../model/task-state.js";
import { labelsOf } from "../../model/violation.js";
import { fetchedBase } from "../cards/conflict-card.js";
import { findCard, findTask } from "../tasks/find.js";
import { workOf } from "../tasks/inspect.js";
import { changedSinceRead } from "../tasks/shown.js";
import { findStrays } from "../tasks/strays.js";

const maxPatchLength = 200_000;
const maxTotalLength = 2_000_000;

/** Returns one part for each path, in git's order. A file that became a link has two parts under one heading. */
function splitByFile(patch: string): string[] {
  const parts = new Map<string, string>();
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const heading = part.slice(0, part.indexOf("\n"));
    const start = part.indexOf("\n@@ ");
    const body = start < 0 ? part.replace(/^(diff --git|index) .*\n/gm, "") : part.slice(start + 1);
    parts.set(heading, (parts.get(heading) ?? "") + body);
  }
  return [...parts.values()];
}

async function filesOf({ git }: Repo, from: string, to: string, strays: PathVersion[]): Promise<FileChange[]> {
  const flags = ["-p", "--no-renames", "--no-color", "--no-ext-diff", "--ignore-submodules=none", "--submodule=short"];
  const patches = splitByFile((await git.run(["diff-tree", ...flags, from, to])).stdout);
  const files = (await changesBetween(git, from, to)).map(({ path, before, after }, index): FileChange => {
    const patch = patches[index] ?? "";
    const own = strays.filter((stray) => stray.path === path);
    return {
      path,
      change: before && after ? "changed" : after ? "added" : "deleted",
      undeclared: labelsOf(own),
      undeclaredSymbols: own.flatMap(({ symbols = [] }) => symbols),
      added: patch.split("\n+").length - 1,
      removed: patch.split("\n-").length - 1,
      patch,
    };
  });
  files.sort((a, b) => Number(b.undeclared.length > 0) - Number(a.undeclared.length > 0));
  let remaining = maxTotalLength;
  for (const file of files) {
    const size = file.patch?.length ?? 0;
    if (size > Math.min(remaining, maxPatchLength)) file.patch = undefined;
    else remaining -= size;
  }
  return files;
}

async function proposedWork(ctx: Context<"repo" | "settings">, task: Task): ReturnType<typeof workOf> {
  const { proposal } = task;
  if (task.pruned) return workOf(ctx, task);
  await fetchProposal(ctx, task);
  return proposal && { ...proposal, changes: await changesBetween(ctx.repo.git, proposal.base, proposal.tree) };
}

/**
 * Returns a task's diff by file, compared with its scope. It covers the work as it is now, or the frozen proposal.
 * With `commit`, it fails unless that is the proposal.
 */
export async function changes(
  ctx: Context,
  request: { task: string; of?: "work" | "proposal"; commit?: string },
): Promise<Changes> {
  const task = await findTask(ctx, request.task);
  if (request.commit && request.commit !== task.proposal?.commit) throw changedSinceRead(task.id);
  const work = await (request.of === "proposal" || request.commit ? proposedWork : workOf)(ctx, task);
  if (!work?.changes.length) return { outcome: "ok", message: `${task.id} has changed nothing.`, files: [] };
  // Every change that has landed was declared or allowed.
  const strays = task.phase === "landed" ? [] : await findStrays(ctx, task, work.changes);
  return { outcome: "ok", message: "", files: await filesOf(ctx.repo, work.base, work.tree, strays) };
}

/** Returns what the commit to read adds to its incoming side or, for a fork, to its pull request's target. */
export async function cardChanges(
  { repo }: Context<"repo">,
  request: { card: string; commit?: string },
): Promise<Changes> {
  const card = await findCard(repo, request.card);
  const commit = commitToRead(card);
  if (request.commit && request.commit !== commit) throw changedSinceRead(card.id);
  const { question, resolution } = card;
  const isFork = question.kind === "merge-conflict" && resolution?.block?.reason === "fork_code";
  const incoming = isFork ? fetchedBase(question.subject) : resolution?.resolved?.incoming;
  const hasBoth = commit && incoming && (await lookUp(repo.git, [commit, incoming])).every(Boolean);
  const from = hasBoth && (await mergeBase(repo.git, commit, incoming));
  if (!from)
    return { outcome: "ok", message: `This clone has no diff to show for ${card.id}.`, files: [], missing: true };
  return { outcome: "ok", message: "", files: await filesOf(repo, from, commit, []) };
}
