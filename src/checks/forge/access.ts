import { UserError } from "../../base/errors.js";
import { configFile } from "../../config/config.js";
import type { Context } from "../../context/context.js";
import { remoteOf } from "../../context/settings.js";
import type { Wanted } from "../../forge/ci.js";
import { type Host, openHost } from "../../forge/open.js";
import type { Check, ForgeTarget } from "../check.js";

/** Throws unless the target is a branch on a remote. */
export function forgeTargetOf(ctx: Context<"repo" | "settings">, branch: string, check: string): ForgeTarget {
  const remote = remoteOf(ctx, branch);
  if (remote) return { branch, remote };
  throw new UserError(
    "bad-config",
    `The check ${check} runs on the forge, but work lands only on your own ${branch}, which the forge does not see.`,
    [`Add push = true at the top of ${configFile}, or give the check a command.`],
  );
}

/** The statuses are on the forge that the target is pushed to. */
export function hostOf({ repo, settings }: Context<"repo" | "settings">, { remote }: ForgeTarget): Promise<Host> {
  const { config } = settings;
  return openHost({ repo, settings: { ...settings, config: { ...config, forge: { ...config.forge, remote } } } });
}

/** Never empty, because a check that waits for nothing would pass. */
export async function wantedBy({ forge }: Host, { branch }: ForgeTarget, check: Check): Promise<Wanted[]> {
  if (Array.isArray(check.forge)) return check.forge.map((name) => ({ name }));
  const required = await forge.requiredStatuses(branch);
  if (required.length > 0) return required;
  throw new UserError(
    "bad-config",
    `The check ${check.name} waits for the statuses that ${branch} requires, but its protection on the forge names none.`,
    [`Require some there, or name them in ${configFile}: ${check.name} = { forge = ["build", "test"] }`],
  );
}
