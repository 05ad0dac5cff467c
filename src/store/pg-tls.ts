// Gives `sslmode` the meaning that it has for psql. The driver takes every mode but "disable" for "verify-full".

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type ConnectionOptions, rootCertificates } from "node:tls";
import { messageOf, UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";

export interface Tls {
  /** The URL without the settings that were read here, because the driver would prefer them. */
  url: string;
  /** The ways to connect, in order. The next is tried if the server refuses one. */
  tries: (false | ConnectionOptions)[];
}

function badSetting(message: string, hint: string): UserError {
  return new UserError("bad-store", `Ambit cannot use AMBIT_STORE: ${message}`, [hint]);
}

function readPem(setting: string, file: string | undefined): string | undefined {
  try {
    return file ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    throw badSetting(`its ${setting} cannot be read. ${messageOf(error)}`, "Give the file's full path.");
  }
}

export function tlsOf(address: string, env: NodeJS.ProcessEnv = process.env): Tls {
  const url = new URL(address);
  const take = (name: string) => {
    const value = url.searchParams.getAll(name).at(-1);
    if (value !== undefined) url.searchParams.delete(name);
    return value || env[`PG${name.toUpperCase()}`] || undefined;
  };
  // `ssl` is the driver's own setting, and keeps the driver's meaning.
  const driverMode = { true: "verify-full", 1: "verify-full", 0: "disable", "no-verify": "no-verify" }[
    url.searchParams.get("ssl") ?? ""
  ];
  const inUrl = url.searchParams.has("sslmode");
  const hasFiles = ["sslrootcert", "sslcert", "sslkey"].some((name) => url.searchParams.has(name));
  const [given, root, cert, key] = ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(take);
  if (url.searchParams.has("ssl")) url.searchParams.delete("ssl");
  // With a certificate and no mode, Ambit has always verified, and must not do less.
  const isStrict = hasFiles || root === "system" || url.searchParams.get("sslnegotiation") === "direct";
  const mode = (inUrl ? given : (driverMode ?? given)) ?? (isStrict ? "verify-full" : "prefer");
  const rest = address.replace(/\?.*/s, () => url.search);
  if (mode === "disable") return { url: rest, tries: [false] };

  const usualRoot = join(env.HOME || homedir(), ".postgresql", "root.crt");
  const rootFile = root === "system" ? undefined : (root ?? (statOf(usualRoot) && usualRoot));
  const files = { ca: readPem("sslrootcert", rootFile), cert: readPem("sslcert", cert), key: readPem("sslkey", key) };
  const unverified = { ...files, rejectUnauthorized: false };
  // Anyone can get a certificate from a public authority, so with those the name is always checked.
  const signed = files.ca ? { ...files, checkServerIdentity: () => undefined } : files;
  const encrypted = files.ca || root === "system" ? signed : unverified;
  const modes: Record<string, Tls["tries"]> = {
    allow: [false, encrypted],
    prefer: [encrypted, false],
    require: [encrypted],
    "no-verify": [unverified],
    "verify-ca": [signed],
    "verify-full": [files.ca && !root ? { ...files, ca: [files.ca, ...rootCertificates] } : files],
  };
  if (Object.hasOwn(modes, mode)) return { url: rest, tries: modes[mode] as Tls["tries"] };
  throw badSetting(`"${mode}" is not an sslmode.`, "Use disable, allow, prefer, require, verify-ca or verify-full.");
}

/** Why TLS failed, if trying again would not help. */
export function tlsFailureOf(error: unknown): { why: string; hint: string } | undefined {
  if (/does not support SSL/.test(messageOf(error)))
    return { why: "the server has no TLS, which sslmode asks for", hint: "Turn it on there, or use sslmode=prefer." };
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  if (/^(EPROTO$|ERR_SSL_.*(PROTOCOL|VERSION|HANDSHAKE_FAILURE|TOO_SMALL))/.test(code))
    return {
      why: `Node and the server found no TLS that both accept (${code})`,
      hint: "Turn on TLS 1.2 or later there, or use sslmode=prefer.",
    };
  if (!/CERT|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)) return undefined;
  return {
    why: `its certificate is not trusted (${messageOf(error).replace(/[.:\s]+$/, "")})`,
    hint: "Name the provider's CA file with sslrootcert=FILE. sslmode=verify-ca does not check the host's name, and sslmode=require without a CA file only encrypts.",
  };
}
