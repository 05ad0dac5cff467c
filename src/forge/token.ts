import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { currentEnvironment, inheritedEnvironment } from "../base/environment.js";
import { UserError } from "../base/errors.js";
import { registerSecret } from "../base/redact.js";
import type { Site } from "./forge.js";
import { tokenName } from "./wire.js";

function fromGh(host: string, timeoutMs: number): Promise<string> {
  return promisify(execFile)("gh", ["auth", "token", "--hostname", host], {
    timeout: timeoutMs,
    env: inheritedEnvironment(),
  }).then(
    ({ stdout }) => stdout,
    () => "",
  );
}

/**
 * Finds the token for a forge. `isConfigured` is true if `ambit.toml` gives the forge's kind. A server that only claims
 * to be GitHub must not receive a token that was meant for github.com.
 */
export async function findToken(site: Site, isConfigured: boolean): Promise<string> {
  const { GITHUB_TOKEN, GH_TOKEN, GITEA_TOKEN, GITHUB_SERVER_URL, GH_HOST } = currentEnvironment();
  const { host } = new URL(site.url);
  const isTrustedHost = isConfigured || host === "github.com" || GITHUB_SERVER_URL === site.url || GH_HOST === host;
  const token = (
    site.kind === "gitea"
      ? GITEA_TOKEN
      : (isTrustedHost && (GITHUB_TOKEN || GH_TOKEN)) || (await fromGh(host, site.timeoutMs))
  )?.trim();
  if (!token) {
    throw new UserError("no-token", `Ambit has no token for ${site.url}.`, [
      `Put one in ${tokenName(site)}${site.kind === "github" ? `, or run: gh auth login --hostname ${host}` : "."}`,
      ...(site.kind === "github" && !isTrustedHost
        ? ['It is sent there once ambit.toml says [forge] kind = "github".']
        : []),
    ]);
  }
  // Check this here, because the error from `fetch` for an invalid header would print the token.
  if (/[^!-~]/.test(token))
    throw new UserError("bad-token", `The token for ${site.url} contains a space or another invalid character.`, [
      `Copy it again into ${tokenName(site)}.`,
    ]);
  registerSecret(token);
  return token;
}
