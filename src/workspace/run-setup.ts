import { availableParallelism } from "node:os";
import { join } from "node:path";
import { formatDuration } from "../base/duration.js";
import { describeExit, runLogged } from "../base/spawn.js";
import type { Context } from "../context/context.js";
import { type Slot, updateSlot } from "../context/slots.js";
import { withEnvironment } from "./environment.js";
import { withTurn } from "./share/turns.js";

const defaultTimeoutMs = 30 * 60_000;

export interface SetupFailure {
  command: string;
  reason: string;
  output: string;
  log: string;
}

/** Runs a set-up's command, as soon as few enough others run. Its timeout starts then. */
export async function runSetup(
  { repo, settings, output, signal }: Context<"repo" | "settings" | "output" | "signal">,
  slot: Slot,
  { command, base, log }: { command: string; base: string; log: string },
): Promise<SetupFailure | undefined> {
  const { task } = slot;
  const timeoutMs = settings.config.setup?.timeoutMs ?? defaultTimeoutMs;
  const atOnce = settings.config.setupJobs ?? Math.max(2, Math.floor(availableParallelism() / 2));
  const onWait = () =>
    output.progress({ kind: "step", text: `Waiting for another set-up to end (setup_jobs is ${atOnce})`, task });
  const run = await withTurn({ locks: join(repo.home, "slots", "setup"), atOnce, signal, onWait }, () => {
    output.progress({ kind: "step", text: `Setting up: ${command}`, task, log });
    return withEnvironment(repo, slot.path, base, (env) =>
      runLogged(["/bin/sh", "-c", command], {
        cwd: slot.path,
        // husky's install writes to the git config, which every worktree shares with the user's checkout.
        env: { ...env, HUSKY: "0" },
        log,
        timeoutMs,
        signal,
        beforeStart: async (process) => updateSlot(slot, { process }),
      }),
    );
  });
  signal.throwIfAborted();
  if (run.code === 0 && !run.timedOut) return undefined;
  const reason = run.timedOut ? `timed out after ${formatDuration(timeoutMs)}` : describeExit(run);
  return { command, log, output: run.output, reason };
}
