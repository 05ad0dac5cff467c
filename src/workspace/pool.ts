import { UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { findProcessesIn } from "../base/processes.js";
import type { Context } from "../context/context.js";
import { listSlots, type Slot, slotAt, updateSlot } from "../context/slots.js";
import { lookUp } from "../git/objects.js";
import { hasEnded, type Task } from "../model/task.js";
import type { Unlock } from "../store/mutex.js";
import { rewrittenProvided } from "./own/handover.js";
import { recordHandover } from "./own/record.js";
import { saveCommitsOf, saveWork, whyUnsaveable } from "./save.js";
import { isSetupInput } from "./setup.js";
import { retakeSnapshot } from "./snapshot.js";
import { addSlot, CannotReset, cannotBeReset, lockSlot, removeSlot } from "./worktree.js";

export type Vacancy = { kind: "vacant"; resettable: boolean } | { kind: "kept"; why: string };

/** Saves a workspace's content and takes the workspace from its task. The caller must hold the workspace's lock. */
export async function freeWorkspace(
  ctx: Context<"repo" | "output">,
  slot: Slot,
  mayRemove: (task: Task, isKnownEmpty: boolean) => boolean,
): Promise<Vacancy> {
  const { task: id, saved } = slot;
  const users = findProcessesIn(slot.path);
  if (users?.[0]) return { kind: "kept", why: `in use by ${users[0]}` };

  let resettable = false;
  if (id && saved && statOf(slot.path)) {
    const base = (await ctx.repo.store.task(id)).proposal?.base;
    // A resolver on another machine may have moved the base to a commit that this clone has not fetched.
    const isHere = base && (!ctx.repo.team || (await lookUp(ctx.repo.git, [base]))[0]);
    const snapshot = await retakeSnapshot(slot, isHere ? base : saved.head).catch((error) => {
      if (error instanceof UserError) return error;
      throw error;
    });
    if (snapshot instanceof UserError) return { kind: "kept", why: snapshot.message };
    await saveWork(ctx, slot, id, snapshot);
    const why = whyUnsaveable(snapshot);
    if (why) return { kind: "kept", why };
    resettable = !snapshot.flagged && !cannotBeReset(slot);
    // The agent may have installed dependencies from a manifest that it changed.
    const changedInput = snapshot.changes.some(({ path }) => isSetupInput(path));
    // What it wrote over the set-up's files must not be handed to the next task either.
    const changedOutput = rewrittenProvided(slot).some((it) => snapshot.isKnown(it) && !slot.copied?.includes(it));
    if (slot.setup && (changedInput || changedOutput)) updateSlot(slot, { setup: { ...slot.setup, key: "stale" } });
  } else if (id) await saveCommitsOf(ctx, slot, id);
  const taken = await ctx.repo.transact(async (tx) => {
    const task = id ? await tx.get("tasks", id) : undefined;
    if (task && !mayRemove(task, users !== undefined)) return false;
    if (task) await tx.append(task.id, "workspace.removed", { path: slot.path });
    return true;
  });
  return taken ? { kind: "vacant", resettable } : { kind: "kept", why: "its task is active again" };
}

export function hasNoProcess(task: Task): boolean {
  return !task.supervisor && !task.turn;
}

/**
 * A user who started their own agent may still be in the folder, so it stays reserved for one more lease period. So does
 * any folder where the system does not say who is in it.
 */
function isWorkspaceFree(task: Task, now: number, isKnownEmpty = true): boolean {
  const isLeft = (task.turns > 0 && isKnownEmpty) || now > task.updatedAt + task.leaseMs;
  return hasEnded(task) && hasNoProcess(task) && isLeft;
}

async function reuse(
  ctx: Context<"repo" | "output">,
  listed: Slot,
  kind: Slot["kind"],
  now: number,
): Promise<Slot | undefined> {
  const slot = slotAt(listed);
  if (!slot || slot.task !== listed.task) return undefined;
  const vacancy: Vacancy =
    kind === "work"
      ? await freeWorkspace(ctx, slot, (task, isKnownEmpty) => isWorkspaceFree(task, now, isKnownEmpty))
      : { kind: "vacant", resettable: !slot.inUse && !cannotBeReset(slot) };
  if (vacancy.kind === "kept") return undefined;
  if (vacancy.resettable) return slot;
  await discard(ctx, slot);
  return undefined;
}

async function discard({ repo, output }: Context<"repo" | "output">, slot: Slot): Promise<void> {
  const leftover = await removeSlot(repo, slot);
  if (leftover) output.note(`${leftover} has files that you may not delete, and is no longer used.`);
}

async function acquire(
  ctx: Context<"repo" | "output">,
  state: Pick<Slot, "kind" | "task">,
  commit: string,
): Promise<{ slot: Slot; unlock: Unlock; isReused?: boolean }> {
  const now = await ctx.repo.store.clock();
  for (const listed of listSlots(ctx.repo.location.commonDir).filter(({ kind }) => kind === state.kind)) {
    const owner = listed.task && (await ctx.repo.store.get("tasks", listed.task));
    if (listed.kind === "work" && !(owner && isWorkspaceFree(owner, now))) continue;
    const unlock = lockSlot(ctx.repo, listed.path);
    if (!unlock) continue;
    const slot = await reuse(ctx, listed, state.kind, now).catch((error) => {
      unlock();
      throw error;
    });
    if (slot) return { slot, unlock, isReused: true };
    unlock();
  }
  return addSlot(ctx.repo, state, commit);
}

/** Runs `work` with exclusive use of a worktree. Reuses a free worktree if there is one, or else creates one. */
export async function withSlot<T>(
  ctx: Context<"repo" | "output">,
  state: Pick<Slot, "kind" | "task">,
  commit: string,
  work: (slot: Slot) => Promise<T>,
): Promise<T> {
  const { slot, unlock, isReused } = await acquire(ctx, state, commit);
  try {
    updateSlot(slot, { ...state, checkout: ctx.repo.checkout, saved: undefined, inUse: true });
    const result = await work(slot);
    if (state.kind === "work" && slot.task && slot.saved) await recordHandover(ctx, slot, slot.task, slot.saved.tree);
    updateSlot(slot, { inUse: undefined, process: undefined });
    return result;
  } catch (error) {
    if (slot.saved) throw error;
    // An earlier use has left files that cannot be cleaned away, so another worktree takes this one's place.
    const isReplaced = isReused && error instanceof CannotReset;
    // A workspace that was never handed over has no work in it, and its task would keep it from being reused.
    if (isReplaced || state.kind === "work") await discard(ctx, slot);
    if (!isReplaced) throw error;
  } finally {
    unlock();
  }
  return withSlot(ctx, state, commit, work);
}
