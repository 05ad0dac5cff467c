import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { isAncestor } from "../../git/objects.js";
import { isElsewhere } from "../../model/machines.js";
import { landedCommits, type Task, taskRef } from "../../model/task.js";
import { hasNoProcess } from "../../workspace/pool.js";
import { knownTipFor } from "../tasks/tip.js";
import { hasUnlandedWork } from "./unlanded-work.js";

/** Each ref with its commit. */
type Refs = Map<string, string>;

/** The refs of each task. Those of a task's closed cards are the task's. */
async function refsByTask({ git, store }: Repo): Promise<Map<string, Refs>> {
  const byTask = new Map<string, Refs>();
  for (const line of (await git.line(["for-each-ref", "--format=%(refname) %(objectname)", "refs/ambit/"])).split(
    "\n",
  )) {
    const [, ref, owner, commit] = /^(refs\/ambit\/(?:proposals\/)?([tK]-\w+)\/\S+) (\w+)$/.exec(line) ?? [];
    if (!ref || !owner || !commit) continue;
    const card = owner.startsWith("K-") ? await store.get("cards", owner) : undefined;
    const task = card?.answer !== undefined ? card.task : owner;
    byTask.set(task, (byTask.get(task) ?? new Map()).set(ref, commit));
  }
  return byTask;
}

/** After a rebase, a squash or a reset, the commits that a task landed as are no longer safe in the target's history. */
async function isInHistory(ctx: Context<"repo" | "settings">, task: Task): Promise<boolean> {
  const tip = await knownTipFor(ctx, task).catch((error) =>
    error instanceof UserError ? undefined : Promise.reject(error),
  );
  if (!tip || !task.landings.at(-1)?.commit) return false;
  for (const commit of landedCommits(task)) if (!(await isAncestor(ctx.repo.git, commit, tip.commit))) return false;
  return true;
}

async function needlessRefs(ctx: Context<"repo" | "settings">, task: Task, refs: Refs): Promise<string[]> {
  const { id } = task;
  const isSafe = await isInHistory(ctx, task);
  // The proposal holds all of the work only if the task landed once, through the queue.
  if (!isSafe && (task.landings.length > 1 || task.land === "pr")) return [];
  const keepsWork = await hasUnlandedWork(ctx.repo, id, refs.get(taskRef(id, "work")));
  return [...refs.keys()].filter((ref) => {
    if (ref === taskRef(id, "proposal")) return isSafe;
    if (ref === taskRef(id, "base")) return true;
    const neverLands = ref === `${taskRef(id, "work")}-left-out` || ref.startsWith(`${taskRef(id, "nested")}/`);
    return !keepsWork && !neverLands;
  });
}

async function deleteRefs(repo: Repo, task: Task, refs: Refs, needless: string[]): Promise<boolean> {
  const { id } = task;
  // The journal goes first. If this process dies in between, the next `gc` deletes the refs.
  const isRecorded = await repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (now.phase !== "landed" || now.updatedAt !== task.updatedAt || now.saved !== task.saved) return false;
    await tx.append(id, "refs.pruned", { refs: needless, hasWork: needless.includes(taskRef(id, "work")) });
    return true;
  });
  const input = needless.map((ref) => `delete ${ref} ${refs.get(ref)}\n`).join("");
  if (isRecorded) await repo.git.run(["update-ref", "--stdin"], { input });
  return isRecorded;
}

interface Pruning {
  olderThanMs: number;
  dryRun: boolean;
  /** The tasks that still have a workspace, from which more may be saved. */
  inUse: Set<string | undefined>;
}

/** Deletes the refs of tasks that landed long enough ago, apart from those that hold work which never landed. */
export async function pruneRefs(
  ctx: Context<"repo" | "settings" | "signal">,
  { olderThanMs, dryRun, inUse }: Pruning,
): Promise<{ refs: string[]; recentTasks: number }> {
  const { store, team } = ctx.repo;
  const landedBefore = (await store.clock()) - olderThanMs;
  const result = { refs: [] as string[], recentTasks: 0 };
  for (const [id, refs] of await refsByTask(ctx.repo)) {
    ctx.signal.throwIfAborted();
    const task = await store.get("tasks", id);
    if (task?.phase !== "landed" || isElsewhere(task, team) || !hasNoProcess(task) || inUse.has(id)) continue;
    if (task.updatedAt > landedBefore) {
      if (!task.pruned) result.recentTasks++;
      continue;
    }
    const needless = await needlessRefs(ctx, task, refs);
    if (needless.length > 0 && (dryRun || (await deleteRefs(ctx.repo, task, refs, needless))))
      result.refs.push(...needless);
  }
  return result;
}
