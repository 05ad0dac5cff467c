import { writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { attempt } from "../base/attempt.js";
import { readJson, readText, statOf, writeJson } from "../base/files.js";
import { reopenFolder } from "../base/folders.js";
import type { ProcessId } from "../base/processes.js";
import { Git } from "../git/git.js";
import { linkedWorktrees, readHead, type Worktree } from "../git/repository.js";

/** The state of one of Ambit's worktrees. It is stored in git's folder for that worktree, and is deleted with it. */
interface SlotState {
  /** Agents never work where checks run. */
  kind: "work" | "check" | "draft" | "resolve";
  /** The user's worktree. */
  checkout: string;
  task?: string;
  /** The worktree's content when it was assigned or last saved. Absent until it is assigned. */
  saved?: { tree: string; head: string };
  /** Set while a check uses the worktree, so that the next process does not reuse it after a crash. */
  inUse?: boolean;
  /** The process group of the last set-up or check. */
  process?: ProcessId;
  setup?: { key: string; tree: string; outputs: string[] };
  copied?: string[];
  /** The state was lost. Only the journal can say whose workspace this is. */
  isDamaged?: boolean;
}

export type Slot = Worktree & SlotState;

const stateFile = "ambit.json";

const kinds = ["work", "check", "draft", "resolve"] as const;

/** What is safe to assume without the file: nothing in the worktree is saved, and nothing in it can be reused. */
function lostState({ path }: Worktree): SlotState {
  const kind = kinds.find((it) => basename(path).startsWith(`${it}-`)) ?? "work";
  return { kind, checkout: "", saved: { tree: "", head: "HEAD" }, inUse: true, isDamaged: true };
}

function intact(state: SlotState | undefined, worktree: Worktree): SlotState {
  return state?.kind ? state : lostState(worktree);
}

/** Makes the state of a damaged workspace again, for the task that the journal says it belongs to. */
export function mendSlot(slot: Slot, task: string): Slot {
  updateSlot(slot, { task, inUse: undefined, isDamaged: undefined });
  return slot;
}

/** Returns undefined for the user's own worktrees, which Ambit never resets or removes. */
export function slotAt(worktree: Worktree): Slot | undefined {
  const file = join(worktree.gitDir, stateFile);
  const stored = readJson<SlotState>(file);
  // The file may have been written since it was found missing, so a damaged one is read again.
  const state = stored?.kind ? stored : statOf(file) && intact(readJson<SlotState>(file), worktree);
  return state && { ...state, path: worktree.path, gitDir: worktree.gitDir };
}

export function updateSlot(slot: Slot, change: Partial<SlotState>): void {
  const { path: _, gitDir, ...state } = Object.assign(slot, change);
  writeJson(join(gitDir, stateFile), state);
}

/**
 * Lists Ambit's worktrees of this repository, and repairs their links if the project has moved. In a copy of a project,
 * git also lists the original's worktrees. Those are skipped.
 */
export function listSlots(commonDir: string): Slot[] {
  return linkedWorktrees(commonDir).flatMap((worktree) => {
    const slot = slotAt(worktree);
    if (!slot) return [];
    const linkFile = join(slot.path, ".git");
    // A program may have made the whole folder unreadable.
    if (!attempt(() => statOf(linkFile))) reopenFolder(slot.path);
    const link = readText(linkFile)?.replace(/^gitdir: |\n$/g, "");
    const owner = link && resolve(slot.path, link);
    if (owner === slot.gitDir) return [slot];
    if (owner && statOf(owner)) return [];
    if (statOf(slot.path) && !statOf(linkFile)?.isDirectory()) writeFileSync(linkFile, `gitdir: ${slot.gitDir}\n`);
    return [slot];
  });
}

/** Returns undefined if the folder is gone, or has been given to another task. */
export function slotOf(commonDir: string, task: string, path: string | undefined): Slot | undefined {
  if (!path || !statOf(path)) return undefined;
  const worktree = linkedWorktrees(commonDir).find((linked) => linked.path === path);
  const slot = worktree && (slotAt(worktree) ?? { ...worktree, ...lostState(worktree) });
  if (slot?.isDamaged) mendSlot(slot, task);
  if (slot?.task !== task) return undefined;
  const linked = attempt(() => readText(join(path, ".git"))) === `gitdir: ${slot.gitDir}\n`;
  return linked ? slot : listSlots(commonDir).find((listed) => listed.path === path);
}

export function gitIn(slot: Slot): Git {
  return new Git(slot.path, slot.gitDir);
}

/** The commit at a worktree's HEAD, if HEAD is detached. */
export function detachedHead({ gitDir }: Slot): string | undefined {
  return /^[0-9a-f]{40,}$/.exec(readHead(gitDir) ?? "")?.[0];
}
