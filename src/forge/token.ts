import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { inheritedEnvironment } from "../base/environment.js";
import { UserError } from "../base/errors.js";
import { keepSecret } from "../base/redact.js";
import type { Site } from "./forge.js";
import { tokenName } from "./wire.js";

function fromGh(host: string, patienceMs: number): Promise<string> {
  return promisify(execFile)("gh", ["auth", "token", "--hostname", host], {
    timeout: patienceMs,
    env: inheritedEnvironment(),
  }).then(
    ({ stdout }) => stdout,
    () => "",
  );
}

/** `isNamed` says that the user has called this forge GitHub. A server's own word for that must not get it a token for github.com. */
export async function findToken(site: Site, isNamed: boolean): Promise<string> {
  const { GITHUB_TOKEN, GH_TOKEN, GITEA_TOKEN, GITHUB_SERVER_URL, GH_HOST } = process.env;
  const { host } = new URL(site.url);
  const isMeant = isNamed || host === "github.com" || GITHUB_SERVER_URL === site.url || GH_HOST === host;
  const token = (
    site.kind === "gitea"
      ? GITEA_TOKEN
      : (isMeant && (GITHUB_TOKEN || GH_TOKEN)) || (await fromGh(host, site.patienceMs))
  )?.trim();
  if (!token) {
    throw new UserError("no-token", `Ambit has no token for ${site.url}.`, [
      `Put one in ${tokenName(site)}${site.kind === "github" ? `, or run: gh auth login --hostname ${host}` : "."}`,
      ...(site.kind === "github" && !isMeant ? ['It is sent there once ambit.toml says [forge] kind = "github".'] : []),
    ]);
  }
  // The error for a header that cannot be sent would quote it.
  if (/[^!-~]/.test(token))
    throw new UserError("bad-token", `The token for ${site.url} holds a space or a character that no token has.`, [
      `Copy it again into ${tokenName(site)}.`,
    ]);
  keepSecret(token);
  return token;
}
