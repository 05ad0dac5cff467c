import { createHash } from "node:crypto";
import type { ProcessId } from "../base/processes.js";
import { redact } from "../base/redact.js";
import type { Context } from "../context/context.js";
import type { Settings } from "../context/settings.js";
import { gitIn } from "../context/slots.js";
import { GitError } from "../git/git.js";
import type { Commit } from "../git/objects.js";
import type { Events } from "../model/events.js";
import type { Copies } from "../workspace/copy.js";
import { withSlot } from "../workspace/pool.js";
import { platform, prepareWorktree, type SetupFailure } from "../workspace/setup.js";
import type { Check } from "./check.js";
import { setupCheck } from "./check.js";
import { excerpt } from "./excerpt.js";
import { deniedBy } from "./permissions.js";
import { checkLog, hasPassed, type Run, runCheck } from "./run.js";

/** Why a check runs: for the first time, once more after it failed, or on a baseline to compare with. */
export type RunReason = "first" | "again" | "baseline";

/** The progress line for a check of `subject`. */
export function describeCheckStart(subject: string, name: string, runReason: RunReason): string {
  if (runReason === "baseline") return `Checking whether the target fails too: ${name}`;
  return `Checking ${subject}${runReason === "again" ? " again, after a failure" : ""}: ${name}`;
}

/** Records check runs in the journal. Its methods throw if the caller has lost the right to give a verdict. */
export interface Recorder {
  started(name: string, process: ProcessId, runReason: RunReason): Promise<void>;
  finished(evidence: Events["check.finished"]): Promise<void>;
}

export interface Suite {
  at: Commit;
  base: string;
  checks: Check[];
  copies: Copies;
  recorder: Recorder;
  isBaseline?: boolean;
  failedBefore(check: Check): boolean;
  stopsAt(run: Run): boolean;
}

/** Checks share a worktree, so the key includes the checks that ran earlier. */
function evidenceKey(
  settings: Settings,
  { at, checks, copies }: Pick<Suite, "at" | "checks" | "copies">,
  check: Check,
): string {
  const commands = checks.slice(0, checks.indexOf(check) + 1).map(({ command, report }) => [command, report]);
  const facts = [at.tree, commands, settings.config.setup?.command ?? null, copies.fingerprint, platform];
  return createHash("sha256").update(JSON.stringify(facts)).digest("hex");
}

/** Returns earlier passes only if all these checks have one, because a check may need what an earlier one built. */
export async function earlierPasses(
  { repo, settings }: Context<"repo" | "settings">,
  suite: Pick<Suite, "at" | "checks" | "copies">,
): Promise<Run[] | undefined> {
  const runs: Run[] = [];
  for (const check of suite.checks) {
    const evidence = await repo.store.get("evidence", evidenceKey(settings, suite, check));
    if (!evidence || !hasPassed(evidence)) return undefined;
    runs.push({ check, result: { ...evidence, name: check.name, reused: true } });
  }
  return runs;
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

/** Runs checks in order, on a commit, in a clean worktree that no agent has used. */
export function runSuite(ctx: Context<"repo" | "settings" | "output" | "signal">, suite: Suite): Promise<Run[]> {
  const { at, base, copies, recorder } = suite;
  return withSlot(ctx, { kind: "check" }, at.commit, async (slot) => {
    const denied = (command: string) => deniedBy(command, ctx.settings.config.deny);
    const failure = await prepareWorktree(ctx, slot, {
      at,
      base,
      copies,
      log: checkLog(ctx.repo, setupCheck),
      deniedBy: denied,
    }).catch((error) => {
      // The task's tree may be the cause, such as a file that a git filter rejects, so treat this as a failed check.
      if (!(error instanceof GitError)) throw error;
      return { command: "git checkout", reason: "could not be checked out", output: error.message };
    });
    if (failure) return [failedSetup(failure)];

    const runs: Run[] = [];
    for (const check of suite.checks) {
      // A formatter that rewrites files must not change the tree that the next check sees.
      if (runs.length > 0) await gitIn(slot).run(["reset", "-q", "--hard", at.commit]);
      const runReason = suite.isBaseline ? "baseline" : suite.failedBefore(check) ? "again" : "first";
      const run = await runCheck(ctx, slot, check, base, (id) => recorder.started(check.name, id, runReason));
      if (run.result.status === "passed" && suite.failedBefore(check)) run.result.status = "flaky";
      await recorder.finished({ key: evidenceKey(ctx.settings, suite, check), tree: at.tree, result: run.result });
      runs.push(run);
      if (suite.stopsAt(run)) break;
    }
    return runs;
  });
}
