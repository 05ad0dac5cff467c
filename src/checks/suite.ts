import { statfsSync } from "node:fs";
import { UserError } from "../base/errors.js";
import type { ProcessId } from "../base/processes.js";
import { redact } from "../base/redact.js";
import type { Context } from "../context/context.js";
import { gitIn, type Slot } from "../context/slots.js";
import { GitError } from "../git/git.js";
import type { Events } from "../model/events.js";
import type { RunReason } from "../model/queue.js";
import { withSlot } from "../workspace/pool.js";
import { withIndexWatch } from "../workspace/reuse/tracked-files.js";
import { prepareWorktree, type SetupFailure } from "../workspace/setup.js";
import type { Check, ForgeTarget } from "./check.js";
import { setupCheck } from "./check.js";
import { earlierPasses, evidenceOf, type Given } from "./evidence.js";
import { excerpt } from "./excerpt.js";
import { deniedBy } from "./permissions.js";
import { checkLog, hasFailed, leftToForge, type Run, runCheck } from "./run.js";

/** Records check runs in the journal. Its methods throw if the caller has lost the right to give a verdict. */
export interface Recorder {
  started(name: string, process: ProcessId | undefined, runReason: RunReason, log: string): Promise<void>;
  finished(evidence: Events["check.finished"]): Promise<void>;
}

export interface Suite extends Given {
  recorder: Recorder;
  isBaseline?: boolean;
  failedBefore(check: Check): boolean;
  stopsAt(run: Run): boolean;
}

function failedSetup({ command, reason, output, log }: Omit<SetupFailure, "log"> & { log?: string }): Run {
  return {
    check: { name: setupCheck, command, detected: false, kind: "other" },
    result: {
      name: setupCheck,
      command: redact(command),
      status: "failed",
      output: `${excerpt(output)}\nIt ${reason}.`.trim(),
      log: output ? log : undefined,
    },
  };
}

type SuiteContext = Context<"repo" | "settings" | "output" | "signal">;

const minFreeBytes = 2 ** 20;

/** A failure on a full disk says nothing about the tree. */
function requireRoom({ path }: Slot, { output }: Run["result"]): void {
  const { bavail, blocks, bsize } = statfsSync(path);
  // A tool may have deleted its half-written files, and then only its message shows what happened.
  const needed = /\bENOSPC\b|No space left on device/.test(output) ? 100 * minFreeBytes : minFreeBytes;
  if (blocks === 0 || bavail * bsize >= needed) return;
  throw new UserError("disk-full", `The checks could not run, because the disk of ${path} is full.`, [
    "Free some space, as with: ambit gc",
  ]);
}

function reasonFor({ isBaseline, failedBefore }: Suite, check: Check): RunReason {
  return isBaseline ? "baseline" : failedBefore(check) ? "again" : "first";
}

function record(ctx: SuiteContext, suite: Suite, run: Run): Promise<void> {
  if (run.result.status === "passed" && suite.failedBefore(run.check)) run.result.status = "flaky";
  return suite.recorder.finished(evidenceOf(ctx, suite, run));
}

async function runIn(ctx: SuiteContext, slot: Slot, suite: Suite): Promise<Run[]> {
  const { at, base, copies, recorder } = suite;
  const denied = (command: string) => deniedBy(command, ctx.settings.config.deny);
  const log = checkLog(ctx.repo, setupCheck);
  const failure = await prepareWorktree(ctx, slot, { at, base, copies, log, deniedBy: denied });
  if (failure) {
    const run = failedSetup(failure);
    requireRoom(slot, run.result);
    return [run];
  }

  const runs: Run[] = [];
  for (const check of suite.checks) {
    // A formatter that rewrites files must not change the tree that the next check sees.
    if (runs.length > 0) await gitIn(slot).run(["reset", "-q", "--hard", at.commit]);
    const run = await withIndexWatch(slot, () =>
      runCheck(ctx, slot, check, base, (id, file) =>
        recorder.started(check.name, id, reasonFor(suite, check), file),
      ).catch((error) => (ctx.signal.aborted ? undefined : Promise.reject(error))),
    );
    // A check that was cancelled leaves no more behind than one that failed, so its worktree is kept.
    if (!run) break;
    if (hasFailed(run.result)) requireRoom(slot, run.result);
    await record(ctx, suite, run);
    runs.push(run);
    if (suite.stopsAt(run)) break;
  }
  return runs;
}

/** What git says of a tree that no clone could check out. */
const unwritableTree =
  /smudge filter .* failed|external filter .* failed|invalid path|File name too long|failed to encode/;

/** Whether git or a system call failed. A killed git is left to the caller, who knows whether to go on. */
function isOwnFailure(error: unknown): error is Error {
  return error instanceof GitError ? !error.killed : error instanceof Error && "syscall" in error;
}

/**
 * Runs checks in order, on a commit, in a clean worktree that no agent has used. If Ambit cannot provide one, that is
 * an error, and no verdict on the tree.
 */
async function runCommands(ctx: SuiteContext, suite: Suite): Promise<Run[]> {
  const attempt = () => withSlot(ctx, { kind: "check" }, suite.at.commit, (slot) => runIn(ctx, slot, suite));
  try {
    // A worktree in which something went wrong is not used again.
    const runs = await attempt().catch((error) => (isOwnFailure(error) ? attempt() : Promise.reject(error)));
    ctx.signal.throwIfAborted();
    return runs;
  } catch (error) {
    if (!isOwnFailure(error)) throw error;
    // The baseline is tried next. If it cannot be checked out either, the machine is at fault, and that ends here.
    if (error instanceof GitError && unwritableTree.test(error.reason) && !suite.isBaseline)
      return [failedSetup({ command: "git checkout", reason: "could not be checked out", output: error.message })];
    const message = `Ambit could not prepare a worktree, so the checks gave no result: ${redact(error.message)}`;
    throw new UserError("no-worktree", message, ["Fix that. To look for the cause: ambit doctor"], { cause: error });
  }
}

async function runOnForge(ctx: SuiteContext, suite: Suite, target: ForgeTarget): Promise<Run[]> {
  const ci = new (await import("./forge/run.js")).CiRun(ctx, target, suite.at.commit, suite.isBaseline ?? false);
  const runs: Run[] = [];
  try {
    for (const check of suite.checks) {
      const run = await ci.run(check, (log) =>
        suite.recorder.started(check.name, undefined, reasonFor(suite, check), log),
      );
      await record(ctx, suite, run);
      runs.push(run);
      if (suite.stopsAt(run)) break;
    }
    return runs;
  } finally {
    await ci.close();
  }
}

/** Runs checks on a commit: first the commands, and then those of the forge's CI, which need no worktree. */
export async function runSuite(ctx: SuiteContext, suite: Suite): Promise<Run[]> {
  const onForge = suite.checks.filter(({ forge }) => forge);
  if (onForge.length === 0) return runCommands(ctx, suite);
  const target = onForge[0]?.stagedFor;
  const local = { ...suite, checks: suite.checks.filter(({ forge }) => !forge) };
  // Asking CI once more is no reason to repeat the commands that have passed.
  const passed = local.checks.length === 0 ? [] : target && (await earlierPasses(ctx, local));
  const runs = passed ?? (await runCommands(ctx, local));
  const last = runs.at(-1);
  if (last && (last.check.name === setupCheck || suite.stopsAt(last))) return runs;
  return [
    ...runs,
    ...(target ? await runOnForge(ctx, { ...suite, checks: onForge }, target) : onForge.map(leftToForge)),
  ];
}
