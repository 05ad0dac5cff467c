import { UserError } from "../base/errors.js";
import type { ForgeConfig, ForgeKind } from "../config/config.js";
import type { Site } from "./forge.js";

const configure = 'Name it in ambit.toml: [forge] kind = "github" or "gitea", url = "https://…", repo = "owner/name".';

/** Extracts the forge's web address and the repository from a remote's URL, without any credentials. */
export function parseRemote(remote: string): { url: string; repo: string } | undefined {
  const asUrl = remote.includes("://") ? remote : remote.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(asUrl)) return undefined;
  const { protocol, origin, hostname, pathname } = new URL(asUrl);
  const [, folder, repo] = /^(.*)\/([^/]+\/[^/]+?)(?:\.git)?\/*$/.exec(pathname.replace(/\/+$/, "")) ?? [];
  if (!hostname || !repo) return undefined;
  const host = hostname.toLowerCase().replace(/^(ssh|www)\.github\.com$/, "github.com");
  // The port of an SSH URL is dropped, because the web server uses a different one.
  return { url: protocol.startsWith("http") && host !== "github.com" ? origin + folder : `https://${host}`, repo };
}

/** Detects the kind of forge. It sends no token, because it is not yet known which token belongs to this host. */
async function detectKind(url: string, timeoutMs: number): Promise<ForgeKind> {
  const { host } = new URL(url);
  if (host === "github.com" || host.endsWith(".ghe.com")) return "github";
  const get = (path: string) =>
    fetch(url + path, { signal: AbortSignal.timeout(timeoutMs) }).catch(() => {
      throw new UserError("forge-down", `${url} does not answer.`, [
        "Try again when it is back.",
        `If it is not the forge's address: ${configure}`,
      ]);
    });
  if ((await get("/api/v3/meta")).headers.has("x-github-enterprise-version")) return "github";
  const { status, headers } = await get("/api/v1/version");
  if ([200, 401, 403].includes(status) && headers.get("content-type")?.includes("json")) return "gitea";
  throw new UserError(
    status >= 500 ? "forge-down" : "no-forge",
    `${url} does not answer like GitHub, Gitea or Forgejo (status ${status}).`,
    [configure],
  );
}

/** Finds the forge. Settings under `[forge]` take priority, and the rest comes from the remote's URL. */
export async function findSite(settings: Map<string, string>, config: ForgeConfig, timeoutMs: number): Promise<Site> {
  const { remote } = config;
  const address = settings.get(`remote.${remote}.url`);
  if (address === undefined) {
    throw new UserError("no-forge", `This repository has no remote "${remote}", so it has no forge.`, [
      `Add it (git remote add ${remote} URL), or name another as \`remote\` under [forge] in ambit.toml.`,
    ]);
  }
  const parsed = parseRemote(address);
  const url = config.url?.replace(/\/+$/, "") ?? parsed?.url;
  const [owner, name] = (config.repo ?? parsed?.repo)?.split("/") ?? [];
  if (!url || !owner || !name)
    throw new UserError("no-forge", `The URL of the remote "${remote}" does not point to a forge.`, [configure]);
  return { kind: config.kind ?? (await detectKind(url, timeoutMs)), url, owner, name, remote, timeoutMs };
}
