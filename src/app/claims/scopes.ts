import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { type Project, trackedIn } from "../../context/project.js";
import { describeRegion } from "../../scope/describe.js";
import { overlap, subtract } from "../../scope/overlap.js";
import { parseRegions, parseScope, type ScopeInput, type Tracked } from "../../scope/parse.js";
import type { Region, Scope } from "../../scope/region.js";
import { namesIn } from "../../scope/symbols.js";
import { scopeRoot } from "../tasks/tip.js";

/** Only a person's claim covers protected paths, so they are taken out of an agent's. */
function withoutProtected({ actor, rules }: Project, scope: Scope): Scope {
  if (actor.kind === "person") return scope;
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

async function withSymbols<R extends Region>(project: Project, commit: string, regions: R[]): Promise<R[]> {
  if (namesIn(regions).length === 0) return regions;
  const { resolveSymbols } = await import("./symbols.js");
  return pMap(regions, (region) => resolveSymbols(project, commit, region), { concurrency: 4 });
}

export function patternsIn({ write = [], share = [], read = [] }: ScopeInput): string[] {
  return [...write, ...share, ...read];
}

/** What the caller typed, as a scope on a target. */
export async function readScope(project: Project, target: string, input: ScopeInput, known?: Tracked): Promise<Scope> {
  const root = await scopeRoot(project, target);
  const tracked = known ?? (await trackedIn(project.git, root, [patternsIn(input)], project.place));
  const scope = parseScope(input, project.place, tracked);
  // A symbol may have landed from another machine.
  const commit =
    project.team && namesIn(scope).length > 0
      ? (await (await import("../../landing/targets.js")).openTarget(project, target).tip()).commit
      : root;
  return withoutProtected(project, await withSymbols(project, commit, scope));
}

export async function readRegions(project: Project, commit: string, patterns: string[]): Promise<Region[]> {
  return withSymbols(
    project,
    commit,
    parseRegions(patterns, project.place, await trackedIn(project.git, commit, [patterns], project.place)),
  );
}
