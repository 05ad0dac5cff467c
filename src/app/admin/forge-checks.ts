// What `doctor` and `gc` do for checks that the forge's CI runs.

import { hasCode } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Check } from "../../checks/check.js";
import { forgeTargetOf, hostOf, wantedBy } from "../../checks/forge/access.js";
import { Staging, stagingPrefix } from "../../checks/forge/staging.js";
import type { Context } from "../../context/context.js";
import { remoteOf } from "../../context/settings.js";
import { oneLine } from "../../forge/quote.js";
import { Drainer } from "../../landing/drainer.js";
import { onTargetIfValid } from "../../landing/target-settings.js";

/** Throws whatever would keep the queue from running the check. */
export async function describeForgeCheck(
  ctx: Context<"repo" | "settings">,
  branch: string,
  check: Check,
): Promise<string> {
  const target = forgeTargetOf(ctx, branch, check.name);
  const host = await hostOf(ctx, target);
  await host.forge.verify();
  const names = (await wantedBy(host, target, check)).map(({ name }) => `"${oneLine(name)}"`);
  return `${host.site.url} must report ${listSome(names, 20)} for each push to ${stagingPrefix}/**`;
}

/** Removes the staging branches that killed drainers left, unless a task in the queue may still need their runs. */
export async function sweepStaging(given: Context<"repo" | "settings" | "output">, dryRun: boolean): Promise<string[]> {
  const { store } = given.repo;
  const removed: string[] = [];
  for (const { target: branch } of await store.all("queues")) {
    const ctx = await onTargetIfValid(given, branch);
    const remote = remoteOf(ctx, branch);
    if (!remote || !ctx.settings.config.checks?.some(({ forge }) => forge)) continue;
    if ((await store.tasksIn(branch, "landing")).length > 0) continue;
    const sweep = async () => void removed.push(...(await new Staging(ctx, { branch, remote }).sweep(dryRun)));
    await (dryRun ? sweep() : Drainer.attempt(ctx, branch, sweep)).catch((error) =>
      hasCode(error) ? ctx.output.note(error.message) : Promise.reject(error),
    );
  }
  return removed;
}
