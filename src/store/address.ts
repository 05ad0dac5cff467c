import { unescape as decode } from "node:querystring";
import { UserError } from "../base/errors.js";

/** The database's URL without its password or any setting that could contain one. The original URL is never shown. */
export function describeAddress(address: string): string {
  const url = /^postgres(ql)?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  // An "@" after the host means that a "/", "?" or "#" in the password ended the host part early.
  if (url && !/@/.test(url.pathname + url.hash + url.search))
    return `postgres://${url.username && `${url.username}@`}${url.host}${url.pathname}`;
  throw new UserError("bad-store", "AMBIT_STORE is not a PostgreSQL URL.", [
    "It looks like postgres://USER@HOST:5432/DATABASE. Put the password in PGPASSWORD, or percent-encode it.",
    "Unset it to use this clone's own store.",
  ]);
}

/** The password of a valid address, both percent-encoded and decoded. */
export function secretsIn(address: string): string[] {
  const { password, searchParams } = new URL(address);
  return [password, decode(password), ...searchParams.getAll("password")].filter(Boolean);
}
