import type { Context } from "../context/context.js";
import type { Commit } from "../git/objects.js";
import type { Evidence } from "../model/evidence.js";
import { filesToCopy } from "../workspace/copy.js";
import type { Check } from "./check.js";
import { evidenceKey } from "./evidence.js";

/** What a check last said of a commit, in the first of these suites that has been run there. */
export async function lastResult(
  ctx: Context<"repo" | "settings" | "output">,
  at: Commit,
  suites: Check[][],
  check: Check,
): Promise<Evidence | undefined> {
  const copies = await filesToCopy(ctx);
  for (const checks of suites) {
    const found =
      checks.includes(check) &&
      (await ctx.repo.store.get("evidence", evidenceKey(ctx.settings, { at, checks, copies }, check)));
    if (found) return found;
  }
  return undefined;
}
