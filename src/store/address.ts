import { unescape as decode } from "node:querystring";
import { UserError } from "../base/errors.js";

/** The database's URL without its password, or any setting that could hold one. It is never quoted as it was given. */
export function describeAddress(address: string): string {
  const url = /^postgres(ql)?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  // An "@" after the host means that a "/", "?" or "#" in the password has cut it short.
  if (url && !/@/.test(url.pathname + url.hash + url.search))
    return `postgres://${url.username && `${url.username}@`}${url.host}${url.pathname}`;
  throw new UserError("bad-store", "AMBIT_STORE is not a PostgreSQL URL.", [
    "It looks like postgres://USER@HOST:5432/DATABASE. Put the password in PGPASSWORD, or percent-encode it.",
    "Unset it to use this clone's own store.",
  ]);
}

/** The password of a valid address, as it is written there and as it is meant. */
export function secretsIn(address: string): string[] {
  const { password, searchParams } = new URL(address);
  return [password, decode(password), ...searchParams.getAll("password")].filter(Boolean);
}
