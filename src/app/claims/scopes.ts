import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import { trackedIn } from "../../context/settings.js";
import type { Actor } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { describeRegion } from "../../scope/describe.js";
import type { Place } from "../../scope/locate.js";
import { overlap, subtract } from "../../scope/overlap.js";
import { parseRegions, parseScope, type ScopeInput, type Tracked } from "../../scope/parse.js";
import type { PathRules, Region, Scope } from "../../scope/region.js";
import { namesIn } from "../../scope/symbols.js";
import { scopeRoot } from "../tasks/tip.js";

/** Only a person's claim covers protected paths, so they are removed from an agent's scope. */
function withoutProtected(scope: Scope, rules: PathRules): Scope {
  return scope.map((entry) => {
    const guarded =
      entry.mode === "read" ? [] : rules.protected.filter((region) => overlap(entry, region, rules) !== undefined);
    const rest = subtract(entry, guarded, rules);
    if (rest) return rest;
    throw new UserError("person-only", `${describeRegion(entry)} is protected: only a person's claim covers it.`, [
      "Tell the user what should change there, and why.",
    ]);
  });
}

async function withSymbols<R extends Region>(
  ctx: Context<"repo" | "output">,
  commit: string,
  regions: R[],
): Promise<R[]> {
  if (namesIn(regions).length === 0) return regions;
  const { resolveSymbols } = await import("./symbols.js");
  return pMap(regions, (region) => resolveSymbols(ctx, commit, region), { concurrency: 4 });
}

export function patternsIn({ write = [], share = [], read = [] }: ScopeInput): string[] {
  return [...write, ...share, ...read];
}

/** Who asks for a scope, from which folder, and for which target. */
export interface ScopeOrigin extends Pick<Task, "target" | "land"> {
  asker: Actor["kind"];
  place: Place;
  /** The commit in which paths and symbols are looked up, if it is not the target's. */
  root?: string;
}

/** Parses the patterns that the caller typed into a scope on a target. */
export async function readScope(
  ctx: Context<"repo" | "settings" | "output">,
  input: ScopeInput,
  origin: ScopeOrigin,
  known?: Tracked,
): Promise<Scope> {
  const { target, place, asker } = origin;
  const root = origin.root ?? (await scopeRoot(ctx, origin));
  const tracked = known ?? (await trackedIn(ctx.repo.git, root, [patternsIn(input)], place));
  const scope = parseScope(input, place, tracked);
  // A symbol may have landed from another machine.
  const commit =
    ctx.repo.team && !origin.root && namesIn(scope).length > 0
      ? (await (await import("../../landing/targets/open.js")).openTarget(ctx, target).tip()).commit
      : root;
  const resolved = await withSymbols(ctx, commit, scope);
  return asker === "person" ? resolved : withoutProtected(resolved, ctx.settings.rules);
}

export async function readRegions(
  ctx: Context<"repo" | "caller" | "output">,
  commit: string,
  patterns: string[],
): Promise<Region[]> {
  return withSymbols(
    ctx,
    commit,
    parseRegions(patterns, ctx.caller.place, await trackedIn(ctx.repo.git, commit, [patterns], ctx.caller.place)),
  );
}
