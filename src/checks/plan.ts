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

/** The project's checks: from `ambit.toml`, or else detected on the target. Never from the work being checked. */
export async function checksFor({ repo, settings }: Context<"repo" | "settings">, tip: string): Promise<Check[]> {
  const { checks, setup } = settings.config;
  if (!checks) return detectChecks(await projectFilesAt(repo.git, tip), setup?.command !== "");
  return checks
    .map((check) => ({ ...check, detected: false, kind: kindOf(check.name) }))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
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
export function firstDenied(checks: Pick<Check, "name" | "command">[], deny: string[]): Denial | undefined {
  for (const { name, command } of checks) {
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
