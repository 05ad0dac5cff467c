import { hasCode, UserError } from "../base/errors.js";
import type { Context } from "../context/context.js";
import type { Forge, Site } from "./forge.js";
import { openGitea } from "./gitea.js";
import { ForgeRemote } from "./remote.js";
import { findSite } from "./site.js";
import { findToken } from "./token.js";

export interface Host {
  site: Site;
  forge: Forge;
  remote: ForgeRemote;
  /** The login under which Ambit writes its comments. */
  self(): Promise<string>;
}

async function connect({ repo, settings }: Context<"repo" | "settings">, timeoutMs: number): Promise<Host> {
  const { git, location } = repo;
  const { config } = settings;
  const site = await findSite(location.settings, config.forge, timeoutMs);
  const token = await findToken(site, config.forge.kind !== undefined);
  const forge = site.kind === "github" ? (await import("./github.js")).openGithub(site, token) : openGitea(site, token);
  let login = config.forge.user;
  const explainDenied = (error: unknown) => {
    if (!hasCode(error, "forge-denied")) throw error;
    throw new UserError(error.code, error.message, [
      "Let the token read its own user, or name that as `user` under [forge] in ambit.toml.",
    ]);
  };
  return {
    site,
    forge,
    remote: new ForgeRemote(git, location.commonDir, site, token, config.gitTimeoutMs),
    async self() {
      login ??= await forge.viewer().catch(explainDenied);
      return login;
    },
  };
}

// Connections are cached for the whole process, so that rate limits and pauses between writes apply to all requests.
const hosts = new Map<string, Host>();

/** The forge that the repository's pull requests are on. */
export async function openHost(
  ctx: Context<"repo" | "settings">,
  timeoutMs = ctx.settings.config.gitTimeoutMs,
): Promise<Host> {
  const key = JSON.stringify([
    ctx.repo.checkout,
    ctx.settings.config.forge,
    ctx.settings.config.gitTimeoutMs,
    timeoutMs,
  ]);
  const host = hosts.get(key) ?? (await connect(ctx, timeoutMs));
  hosts.set(key, host);
  return host;
}
