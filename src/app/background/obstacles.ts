// What turns a finished task away without being its fault. The supervisor tries again when that has gone.

import { join } from "node:path";
import { hasCode } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { configFile } from "../../config/config.js";
import type { Context } from "../../context/context.js";
import { Git } from "../../git/git.js";
import { statusOf } from "../../git/status.js";
import { settingsOf } from "../../landing/target-settings.js";
import { checkoutOf } from "../../landing/targets/checkout.js";
import type { Task } from "../../model/task.js";
import { writeEntries } from "../../model/violation.js";
import { currentBlockers } from "../claims/lease-lost.js";
import { knownTipFor } from "../tasks/tip.js";

type Parts = Context<"repo" | "settings">;

const maxPathsAsked = 200;
const maxRetryDelayMs = 300_000;

async function isCheckoutInTheWay({ repo }: Parts, { target }: Task, paths: string[]): Promise<boolean> {
  const checkout = await checkoutOf(repo.location, target);
  if (!checkout || checkout.operation || paths.length === 0) return Boolean(checkout?.operation);
  const only = paths.slice(0, maxPathsAsked).map((path) => `:(literal)${path}`);
  return (await statusOf(new Git(checkout.path), ["--untracked-files=all", "--ignored", "--", ...only])).length > 0;
}

/** Some obstacles show only when git tries, such as a lock or a missing permission. Those are tried ever more rarely. */
async function isTimeToRetry({ repo }: Parts, { id }: Task): Promise<boolean> {
  const returns = await repo.store.events({ subject: id, type: "task.returned", last: 10 });
  const delayMs = returns.length <= 2 ? 0 : Math.min(maxRetryDelayMs, 1000 * 2 ** (returns.length - 1));
  return (await repo.store.clock()) >= (returns.at(-1)?.at ?? 0) + delayMs;
}

async function hasGateChanged(ctx: Parts, task: Task, redTip: string): Promise<boolean> {
  const checkout = ctx.settings.source?.checkout;
  const editedAt = (checkout && statOf(join(checkout, configFile))?.mtimeMs) || 0;
  const hasMoved = (await knownTipFor(ctx, task)).commit !== redTip;
  return (hasMoved || editedAt > task.updatedAt) && isTimeToRetry(ctx, task);
}

async function arePathsFree(ctx: Parts, task: Task): Promise<boolean> {
  return (await currentBlockers(ctx, task, task.scope, { kind: "retake" })).length === 0;
}

function isConfigValid({ repo, settings }: Parts, { target }: Task): Promise<boolean> {
  return settingsOf(repo, target, undefined, settings).then(
    () => true,
    (error) => (hasCode(error, "bad-config") ? false : Promise.reject(error)),
  );
}

/** Whether the task's obstacle has gone, or undefined if it has none. */
export async function isObstacleGone(ctx: Parts, task: Task): Promise<boolean | undefined> {
  const { phase, verdict, halt, stopped } = task;
  if (stopped || phase === "held") return undefined;
  if (halt?.outcome) return halt.outcome.outcome === "lease-lost" ? arePathsFree(ctx, task) : undefined;
  if (phase !== "proposed") return undefined;
  switch (verdict?.kind) {
    case "root-diverged":
      return !(await isCheckoutInTheWay(ctx, task, verdict.paths)) && isTimeToRetry(ctx, task);
    case "target-red":
      return hasGateChanged(ctx, task, verdict.tip);
    case "lease-lost":
      return arePathsFree(ctx, task);
    case "not-granted": {
      const found = await currentBlockers(ctx, task, writeEntries(verdict.paths), { kind: "holder" });
      return found.length === 0 && isTimeToRetry(ctx, task);
    }
    case "error":
      return verdict.code === "bad-config" ? (await isConfigValid(ctx, task)) && isTimeToRetry(ctx, task) : undefined;
    default:
      return undefined;
  }
}
