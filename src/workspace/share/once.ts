// One worktree runs a set-up, and the others with equal inputs wait for it and get a copy. The copy is taken before any
// agent or check has run there.

import { messageOf } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Slot } from "../../context/slots.js";
import type { Copies } from "../copy.js";
import type { SetupKeys } from "../reuse/setup-key.js";
import { isSameEverywhere } from "../reuse/setup-sources.js";
import type { SetupFailure } from "../run-setup.js";
import { clean } from "../worktree.js";
import { contentsOf } from "./contents.js";
import { dropShared, findShared, folderOf, lockOf, shareFiles, shareVerdict, trimShelf } from "./shelf.js";
import { fitsInto, type Stored, unpack } from "./transfer.js";
import { withTurn } from "./turns.js";

type Parts = Context<"repo" | "settings" | "output" | "signal">;

interface Job {
  command: string;
  keys: SetupKeys;
  tree: string;
  copies: Copies;
  run(): Promise<SetupFailure | undefined>;
  /** Records the worktree's new files as the set-up's output. */
  adopt(): Promise<{ holdsForAnyTree: boolean }>;
}

interface Place {
  key: string;
  isForOneTree: boolean;
}

function forOneTree({ key }: Place, { tree }: Job): Place {
  return { key: `${key}-${tree}`, isForOneTree: true };
}

/** No other worktree is likely to have the tree of a check, so storing its files would only push out useful ones. */
function isWorthStoring(slot: Slot, { isForOneTree }: Place): boolean {
  return slot.kind !== "check" || !isForOneTree;
}

async function runAlone(job: Job): Promise<SetupFailure | undefined> {
  const failure = await job.run();
  if (!failure) await job.adopt();
  return failure;
}

async function share({ repo, signal }: Parts, slot: Slot, job: Job, place: Place): Promise<void> {
  if (!isWorthStoring(slot, place)) return;
  const items = await contentsOf(slot, job.command, job.copies, signal);
  await (items ? shareFiles(repo, place.key, slot.path, items, signal) : shareVerdict(repo, place.key, "none"));
}

async function runForAll(ctx: Parts, slot: Slot, job: Job, place: Place): Promise<SetupFailure | undefined> {
  const failure = await job.run();
  if (failure) return failure;
  const isByTree = !(await job.adopt()).holdsForAnyTree && !place.isForOneTree;
  try {
    await share(ctx, slot, job, isByTree ? forOneTree(place, job) : place);
    if (isByTree) await shareVerdict(ctx.repo, place.key, "by-tree");
    await trimShelf(ctx.repo);
  } catch (error) {
    // This worktree is ready all the same.
    ctx.signal.throwIfAborted();
    ctx.output.note(`The set-up could not be kept for other worktrees: ${messageOf(error)}`);
    await shareVerdict(ctx.repo, place.key, "none").catch(() => {});
  }
  return undefined;
}

/** Returns false, and leaves nothing behind, if the shared files are damaged or gone. */
async function takeCopy({ repo, output, signal }: Parts, slot: Slot, key: string, stored: Stored): Promise<boolean> {
  output.progress({ kind: "step", text: "Copying the set-up of another worktree", task: slot.task });
  try {
    await unpack(folderOf(repo, key), stored, slot.path, signal);
    return true;
  } catch {
    signal.throwIfAborted();
    await Promise.all([clean(slot, slot.copied ?? []), dropShared(repo, key)]);
    return false;
  }
}

async function setUpFrom(ctx: Parts, slot: Slot, job: Job, place: Place, tries = 3): Promise<SetupFailure | undefined> {
  const { repo, output, signal } = ctx;
  const found = findShared(repo, place.key);
  if (found?.kind === "by-tree") return setUpFrom(ctx, slot, job, forOneTree(place, job));
  if (found?.kind === "files" && tries > 0 && fitsInto(slot.path, found.items)) {
    if (await takeCopy(ctx, slot, place.key, found)) return void (await job.adopt());
    return setUpFrom(ctx, slot, job, place, tries - 1);
  }
  if (found || tries === 0 || !isWorthStoring(slot, place)) return runAlone(job);

  const onWait = () =>
    output.progress({ kind: "step", text: "Waiting for the same set-up in another worktree", task: slot.task });
  const ran = await withTurn({ locks: lockOf(repo, place.key), atOnce: 1, signal, onWait }, async () =>
    findShared(repo, place.key) ? undefined : { failure: await runForAll(ctx, slot, job, place) },
  );
  return ran ? ran.failure : setUpFrom(ctx, slot, job, place, tries - 1);
}

/** Gives a clean worktree the set-up's output, by a copy if that is as good as a run. */
export async function setUpOnce(ctx: Parts, slot: Slot, job: Job): Promise<SetupFailure | undefined> {
  const isShared = ctx.settings.config.setup?.share ?? isSameEverywhere(job.command);
  return isShared ? setUpFrom(ctx, slot, job, await job.keys.shared()) : runAlone(job);
}
