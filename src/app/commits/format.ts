// Runs the project's formatter in a workspace, and puts back whatever it changed beyond the task's own work.

import { linkSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/attempt.js";
import { formatDuration } from "../../base/duration.js";
import { readJson, writeJson } from "../../base/files.js";
import { type ProcessId, terminateGroup } from "../../base/processes.js";
import { redact } from "../../base/redact.js";
import { describeExit, runLogged } from "../../base/spawn.js";
import { listSome } from "../../base/words.js";
import { excerpt } from "../../checks/excerpt.js";
import { deniedBy } from "../../checks/permissions.js";
import type { Formatter } from "../../config/config.js";
import type { Context } from "../../context/context.js";
import { taskFile } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { type Change, changesBetween, editTree, type TreeEntry, withScratchFolder } from "../../git/objects.js";
import { type Task, taskRef } from "../../model/task.js";
import { withEnvironment } from "../../workspace/environment.js";
import { isSameEntry } from "../../workspace/own/lines.js";
import { saveWork } from "../../workspace/save.js";
import { takeSnapshot } from "../../workspace/snapshot.js";
import type { Inspection } from "../tasks/inspect.js";
import { findStrays } from "../tasks/strays.js";

const defaultTimeoutMs = 5 * 60_000;
const emptyBlobs =
  /^(e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813)$/;

type Edit = { path: string; entry?: TreeEntry };

/** Kept in the workspace's git folder for as long as the files may hold changes that are to be put back. */
interface Running {
  task: string;
  turns: number;
  process: ProcessId;
  base: string;
  /** The workspace's files before the formatter ran. */
  tree: string;
}

const runningFile = ({ gitDir }: Slot) => join(gitDir, "ambit-format.json");

/** Changes the files on disk from one tree to another, and leaves the agent's index alone. */
async function putFiles(slot: Slot, from: string, to: string): Promise<void> {
  const git = gitIn(slot);
  const changes = await changesBetween(git, from, to);
  for (const { path, after } of changes) if (!after) rmSync(join(slot.path, path), { force: true });
  const paths = changes.filter(({ after }) => after).map(({ path }) => path);
  if (paths.length === 0) return;
  await withScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    await git.run(["read-tree", to], { env });
    await git.run(["checkout-index", "-f", "-z", "--stdin"], { env, input: joinNul(paths) });
  });
}

/** A formatter may stage files, as lint-staged does. Git never writes an index in place, so a link keeps the old one. */
async function keepingIndex<T>({ gitDir }: Slot, work: () => Promise<T>): Promise<T> {
  const [index, kept] = [join(gitDir, "index"), join(gitDir, "ambit-index-kept")];
  rmSync(kept, { force: true });
  attempt(() => linkSync(index, kept));
  return work().finally(() => {
    attempt(() => renameSync(kept, index));
    rmSync(kept, { force: true });
  });
}

/** The formatter's edits that are to the task's own files and stay within its claim. */
async function editsToKeep(ctx: Context, task: Task, own: Change[], made: Change[]): Promise<Edit[]> {
  const quiet = { ...ctx, output: { ...ctx.output, note() {} } };
  // What a person has allowed was allowed in one version only.
  const straysIn = (change: Change) => findStrays(quiet, { ...task, allowed: [] }, [change]);
  const byPath = new Map(own.map((change) => [change.path, change]));
  const edits: Edit[] = [];
  for (const { path, before, after } of made) {
    const change = byPath.get(path);
    const isEdit = before && after?.mode === before.mode && after.mode.startsWith("100") && !emptyBlobs.test(after.id);
    if (!change || !isEdit || !isSameEntry(change.after, before) || (await straysIn(change)).length > 0) continue;
    const [stray] = await straysIn({ ...change, after });
    const entry = stray ? stray.symbols && (await stray.trimmed()) : after;
    if (!entry || isSameEntry(entry, before)) continue;
    if (!stray || (await straysIn({ ...change, after: entry })).length === 0) edits.push({ path, entry });
  }
  return edits;
}

/** Returns why the formatter's changes cannot be used, if they cannot. */
async function runFormatter(ctx: Context, slot: Slot, formatter: Formatter, running: Omit<Running, "process">) {
  const { command, timeoutMs = defaultTimeoutMs } = formatter;
  const log = taskFile(ctx.repo, running.task, "format.log");
  ctx.output.progress({ kind: "step", task: running.task, text: `Formatting: ${redact(command)}`, log });
  const run = await withEnvironment(ctx.repo, slot.path, running.base, (env) =>
    runLogged(["/bin/sh", "-c", command], {
      ...{ cwd: slot.path, env, log, timeoutMs, signal: ctx.signal },
      beforeStart: async (process) => writeJson(runningFile(slot), { ...running, process }),
    }),
  ).catch((error) => (ctx.signal.aborted ? undefined : Promise.reject(error)));
  if (!run || ctx.signal.aborted) return "was interrupted.";
  if (run.code === 0 && !run.timedOut) return undefined;
  const end = run.timedOut ? `timed out after ${formatDuration(timeoutMs)}` : describeExit(run);
  return `${end}.\n${excerpt(run.output)}`.trim();
}

/** Formats work that has been saved. Returns whether the workspace may have changed. */
export async function formatWork(
  ctx: Context,
  task: Task,
  slot: Slot,
  formatter: Formatter,
  { snapshot, base, changes }: Inspection,
): Promise<boolean> {
  const { id, turns } = task;
  const notFormatted = (why: string) =>
    ctx.output.note(`The work of ${id} is kept as it was, unformatted: \`${redact(formatter.command)}\` ${why}`);
  const rule = deniedBy(formatter.command, ctx.settings.config.deny);
  if (rule) {
    notFormatted(`is denied by the rule "${rule}" under [permissions].`);
    return false;
  }
  const { git } = ctx.repo;
  const running = { task: id, turns, base, tree: snapshot.tree };
  const failure = await keepingIndex(slot, () => runFormatter(ctx, slot, formatter, running));
  if (failure) notFormatted(failure);
  const after = await takeSnapshot(slot, base);
  const hasChanged = after.tree !== snapshot.tree;
  if (hasChanged) {
    const made = await changesBetween(git, snapshot.tree, after.tree);
    const edits = failure ? [] : await editsToKeep(ctx, task, changes, made);
    const wanted = edits.length > 0 ? await editTree(git, snapshot.tree, edits) : snapshot.tree;
    // A person may have edited a file while the formatter ran, so what is put back is saved first.
    if (wanted !== after.tree) await saveWork(ctx, slot, id, after);
    await putFiles(slot, after.tree, wanted);
    if (edits.length > 0) ctx.output.note(`Formatted ${listSome(edits.map(({ path }) => path))}.`);
  }
  rmSync(runningFile(slot), { force: true });
  return hasChanged;
}

/** Deals with a formatter whose Ambit was killed. Call it before the workspace is read or worked in. */
export async function settleCutOffFormat(ctx: Context, task: Task, slot: Slot): Promise<void> {
  const running = attempt(() => readJson<Running>(runningFile(slot)));
  if (running?.task === task.id) {
    await terminateGroup(running.process, 1000);
    const now = await takeSnapshot(slot, running.base);
    if (now.tree !== running.tree) {
      await saveWork(ctx, slot, task.id, now);
      // Where a person or a later turn has worked since, their edits cannot be told from the formatter's.
      const isUntouched = task.agent !== undefined && task.turns === running.turns;
      if (isUntouched) await putFiles(slot, now.tree, running.tree);
      ctx.output.note(
        isUntouched
          ? `The formatter was cut off, so the workspace was put back as it was before. What it had then is saved under ${taskRef(task.id, "work")}.`
          : `The formatter was cut off, and its changes are still in the workspace. \`ambit trim\` leaves out those beyond the scope.`,
      );
    }
  }
  rmSync(runningFile(slot), { force: true });
}
