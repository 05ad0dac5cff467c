import { UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { Context } from "../context/context.js";
import { configuredRegions } from "../context/settings.js";
import { projectFilesAt } from "../git/objects.js";
import { matches } from "../scope/match.js";
import type { Check } from "./check.js";
import { detectChecks } from "./detect.js";
import { deniedBy } from "./permissions.js";

const order: Check["kind"][] = ["build", "lint", "test", "other"];

function kindOf(name: string): Check["kind"] {
  return order.find((kind) => name.toLowerCase().split(/[-_:]/)[0] === kind) ?? "other";
}

function rankOf({ kind, forge }: Check): number {
  return forge ? order.length : order.indexOf(kind);
}

/**
 * The project's checks: from `ambit.toml`, or else detected on the target. Never from the work being checked. Those of
 * the forge come last, and are reported as not run: their statuses would count for no commit that lands.
 */
export async function plannedChecks({ repo, settings }: Context<"repo" | "settings">, tip: string): Promise<Check[]> {
  const { checks, setup } = settings.config;
  if (!checks) return detectChecks(await projectFilesAt(repo.git, tip), setup?.command !== "");
  return checks
    .map((check): Check => ({ ...check, detected: false, kind: check.forge ? "other" : kindOf(check.name) }))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/** The checks for the queue. Throws if this machine cannot ask the forge's CI for those that it runs. */
export async function checksFor(ctx: Context<"repo" | "settings">, tip: string): Promise<Check[]> {
  const checks = await plannedChecks(ctx, tip);
  const first = checks.find(({ forge }) => forge);
  if (!first) return checks;
  const { forgeTargetOf, hostOf } = await import("./forge/access.js");
  const stagedFor = forgeTargetOf(ctx, ctx.settings.target as string, first.name);
  await hostOf(ctx, stagedFor);
  return checks.map((check) => (check.forge ? { ...check, stagedFor } : check));
}

/** The checks that apply to a change of these paths. `tip` is used to find which patterns name folders. */
export async function applicableChecks(
  { repo, settings }: Context<"repo" | "settings">,
  checks: Check[],
  tip: string,
  changed: string[],
): Promise<Check[]> {
  const applies = async ({ name, paths }: Check) => {
    if (!paths?.length) return true;
    const regions = await configuredRegions(repo, `checks.${name}.paths`, paths, tip);
    return changed.some((path) => regions.some((region) => matches(region, path, settings.rules)));
  };
  const answers = await Promise.all(checks.map(applies));
  return checks.filter((_, index) => answers[index]);
}

export interface Denial {
  check: string;
  command: string;
  rule: string;
}

/** The first of these checks that a rule under `[permissions]` denies. */
export function firstDenied(checks: Pick<Check, "name" | "command" | "forge">[], deny: string[]): Denial | undefined {
  for (const { name, command } of checks.filter(({ forge }) => !forge)) {
    const rule = deniedBy(command, deny);
    if (rule) return { check: name, command: redact(command), rule };
  }
  return undefined;
}

/** Throws if a check is denied. The caller is waiting for the result, so no card is filed. */
export async function requirePermitted(
  ctx: Context<"repo" | "settings">,
  checks: Check[],
  tip: string,
  changed: string[],
): Promise<void> {
  const denial = firstDenied(await applicableChecks(ctx, checks, tip, changed), ctx.settings.config.deny);
  if (!denial) return;
  throw new UserError(
    "check-denied",
    `The rule "${denial.rule}" under [permissions] denies the check ${denial.check} (${denial.command}).`,
    ["Change the rule or the check in ambit.toml."],
  );
}
