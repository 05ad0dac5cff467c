import { UserError } from "../base/errors.js";
import type { ForgeConfig, ForgeKind } from "../config/config.js";
import type { Site } from "./forge.js";

const configure = 'Name it in ambit.toml: [forge] kind = "github" or "gitea", url = "https://…", repo = "owner/name".';

/** The web address and the repository that a remote's URL stands for. Credentials in it are left behind. */
export function parseRemote(remote: string): { url: string; repo: string } | undefined {
  const spelt = remote.includes("://") ? remote : remote.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(spelt)) return undefined;
  const { protocol, origin, hostname, pathname } = new URL(spelt);
  const [, folder, repo] = /^(.*)\/([^/]+\/[^/]+?)(?:\.git)?\/*$/.exec(pathname.replace(/\/+$/, "")) ?? [];
  if (!hostname || !repo) return undefined;
  const host = hostname.toLowerCase().replace(/^(ssh|www)\.github\.com$/, "github.com");
  // An SSH port says nothing of the web's.
  return { url: protocol.startsWith("http") && host !== "github.com" ? origin + folder : `https://${host}`, repo };
}

/** Asks with no token, since it is not known yet whose token may go there. */
async function kindAt(url: string, patienceMs: number): Promise<ForgeKind> {
  const { host } = new URL(url);
  if (host === "github.com" || host.endsWith(".ghe.com")) return "github";
  const get = (path: string) =>
    fetch(url + path, { signal: AbortSignal.timeout(patienceMs) }).catch(() => {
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

/** `[forge]` goes first, and the remote's URL fills in the rest. */
export async function findSite(settings: Map<string, string>, config: ForgeConfig, patienceMs: number): Promise<Site> {
  const { remote } = config;
  const address = settings.get(`remote.${remote}.url`);
  if (address === undefined) {
    throw new UserError("no-forge", `This repository has no remote "${remote}", so it has no pull requests.`, [
      `Add it (git remote add ${remote} URL), or name another as \`remote\` under [forge] in ambit.toml.`,
    ]);
  }
  const parsed = parseRemote(address);
  const url = config.url?.replace(/\/+$/, "") ?? parsed?.url;
  const [owner, name] = (config.repo ?? parsed?.repo)?.split("/") ?? [];
  if (!url || !owner || !name)
    throw new UserError("no-forge", `The URL of the remote "${remote}" names no forge.`, [configure]);
  return { kind: config.kind ?? (await kindAt(url, patienceMs)), url, owner, name, remote, patienceMs };
}
