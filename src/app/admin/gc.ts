import { removeOldSessions } from "../../agents/sessions.js";
import { formatDuration, parseDuration } from "../../base/duration.js";
import { UserError } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { removeFolder } from "../../base/folders.js";
import { processesIn } from "../../base/processes.js";
import { count, listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { mendFromJournal } from "../../context/repo.js";
import { listSlots, type Slot, slotAt } from "../../context/slots.js";
import { unfinishedOperation } from "../../git/repository.js";
import { archiveEndedProposals } from "../../landing/proposals.js";
import type { Collection } from "../../model/outcome.js";
import { nextStep } from "../../model/phases.js";
import type { GcRequest } from "../../model/requests.js";
import { hasEnded, type Task } from "../../model/task.js";
import { endWatch } from "../../workspace/outside.js";
import { freeWorkspace, hasNoProcess } from "../../workspace/pool.js";
import { whyUnsaveable } from "../../workspace/save.js";
import { countShared, trimShelf } from "../../workspace/share/shelf.js";
import { takeSnapshot } from "../../workspace/snapshot.js";
import { listLeftovers, lockSlot, removeIncompleteSlots, removeSlot } from "../../workspace/worktree.js";
import { sweepStaging } from "./forge-checks.js";
import { pruneLogs } from "./prune-logs.js";
import { pruneRefs } from "./prune-refs.js";

const defaultRefAgeMs = 7 * 86_400_000;

/** Its agent failed or was killed, and nothing will run it again until a person asks. */
function isDead(task: Task): boolean {
  return task.phase === "working" && Boolean(task.lastTurn?.failure) && !task.stopped && nextStep(task) === "report";
}

/** An open task's workspace can be restored from its saved work, but an unfinished conflict or merge cannot. */
function canRemoveWorkspace(task: Task, operation: string | undefined): boolean {
  const isRestorable = !task.reconciliation && !operation;
  return hasNoProcess(task) && (hasEnded(task) || ((task.claim === "lapsed" || isDead(task)) && isRestorable));
}

/** Why `freeWorkspace` would keep a workspace, found without saving it. */
async function whyKept(slot: Slot): Promise<string | undefined> {
  const [user] = processesIn(slot.path);
  if (user) return `in use by ${user}`;
  if (!slot.saved || !statOf(slot.path)) return undefined;
  return takeSnapshot(slot, slot.saved.head).then(whyUnsaveable, (error) =>
    error instanceof UserError ? error.message : Promise.reject(error),
  );
}

/** Removes a worktree, or returns the reason why it is kept. */
async function removeIfIdle(
  ctx: Context<"repo" | "output">,
  listed: Slot,
  dryRun: boolean,
): Promise<string | undefined> {
  const unlock = lockSlot(ctx.repo, listed.path);
  if (!unlock) return "in use";
  try {
    const slot = slotAt(listed);
    if (!slot) return undefined;
    if (slot.isDamaged) await mendFromJournal(ctx.repo.store, slot);
    const task = slot.task ? await ctx.repo.store.get("tasks", slot.task) : undefined;
    if (slot.kind === "work") {
      if (!task) return "its task is not in the journal";
      const operation = unfinishedOperation(slot.gitDir);
      if (!canRemoveWorkspace(task, operation)) return `${task.id} is ${task.phase}`;
      if (dryRun) return await whyKept(slot);
      const vacated = await freeWorkspace(ctx, slot, (now) => canRemoveWorkspace(now, operation));
      if (vacated.kind === "kept") return vacated.why;
      if (hasEnded(task)) endWatch(ctx.repo, task.id);
    }
    if (!dryRun) await removeSlot(ctx.repo, slot);
    return undefined;
  } finally {
    unlock();
  }
}

/** Removes Ambit's idle worktrees after saving their contents, shared installs, old logs, and the refs of old landed work. */
export async function gc(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  { dryRun = false, olderThan = "" }: GcRequest,
): Promise<Collection> {
  // These go first, because saving work needs room.
  const logs = await pruneLogs(ctx.repo, dryRun);
  const installs = countShared(ctx.repo);
  if (!dryRun) await trimShelf(ctx.repo, { all: true });
  const removed = await removeIncompleteSlots(ctx.repo, dryRun);
  const kept: Collection["kept"] = [];
  const inUse = new Set<string | undefined>();
  for (const slot of listSlots(ctx.repo.location.commonDir)) {
    ctx.signal.throwIfAborted();
    const why = await removeIfIdle(ctx, slot, dryRun);
    if (why) {
      kept.push({ path: slot.path, why });
      inUse.add(slot.task);
    } else removed.push(slot.path);
  }
  if (!dryRun) removeOldSessions(ctx.repo.stateDir);
  for (const path of dryRun ? [] : listLeftovers(ctx.repo))
    if (!(await removeFolder(path))) kept.push({ path, why: "it has files that you may not delete" });
  const withdrawn = await archiveEndedProposals(ctx, dryRun);
  const staging = await sweepStaging(ctx, dryRun);
  const olderThanMs = parseDuration(olderThan) ?? defaultRefAgeMs;
  const { refs, recentTasks } = await pruneRefs(ctx, { olderThanMs, dryRun, inUse });

  const [did, keeps] = dryRun ? ["Would remove", "Would keep"] : ["Removed", "Kept"];
  const listed = (names: string[]) => (dryRun ? names.map((name) => `  ${name}`) : []);
  const age = olderThan || formatDuration(olderThanMs);
  return {
    outcome: "ok",
    removed,
    kept,
    refs,
    message: [
      `${did} ${count(removed.length, "worktree")}. Work that has not landed is saved under refs/ambit/.`,
      ...listed(removed),
      ...(refs.length > 0 ? [`${did} ${count(refs.length, "ref")} of landed work.`, ...listed(refs)] : []),
      ...(installs > 0 ? [`${did} ${count(installs, "shared install")}.`] : []),
      ...(logs > 0 ? [`${did} ${count(logs, "old log")}.`] : []),
      ...(withdrawn > 0 ? [`${did} ${count(withdrawn, "old proposal")} from the remote.`] : []),
      ...(staging.length > 0 ? [`${did} ${listSome(staging)} from the remote.`] : []),
      ...(recentTasks > 0 ? [`${keeps} the refs of ${count(recentTasks, "task")} that landed within ${age}.`] : []),
      ...kept.map(({ path, why }) => `${keeps} ${path}: ${why}.`),
    ].join("\n"),
  };
}
