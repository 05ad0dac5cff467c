import { createHash, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { UserError } from "../base/errors.js";
import type { Sessions } from "./sessions.js";

const loopback = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

function isToken(given: string | undefined, token: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}

/** Browsers share cookies between the ports of a host, so the name includes the port to keep two servers apart. */
function cookieName(c: Context): string {
  return `ambit-${new URL(c.req.url).port}`;
}

/** Refuses a foreign host name (DNS rebinding), and requests from any other origin, including other local ports. */
export const requireSameOrigin: MiddlewareHandler = (c, next) => {
  const host = c.req.header("Host") ?? "";
  const origin = c.req.header("Origin");
  if (!loopback.test(host))
    throw new UserError("forbidden", "This server accepts requests only for 127.0.0.1 and localhost.", [
      "Use the address that `ambit serve` printed.",
    ]);
  // A browser sends no Origin for an image or a script.
  const isEmbedded = c.req.path.startsWith("/v1/") && /-site$/.test(c.req.header("Sec-Fetch-Site") ?? "");
  if (isEmbedded || (origin !== undefined && origin !== `http://${host.toLowerCase()}`))
    throw new UserError("forbidden", "This server accepts requests only from its own pages.", [
      "Open the link that `ambit serve` printed. From a program, send no Origin header.",
    ]);
  return next();
};

export function requireToken(token: string, sessions: Sessions): MiddlewareHandler {
  return (c, next) => {
    const bearer = /^Bearer +(.+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];
    const cookie = bearer === undefined ? getCookie(c, cookieName(c)) : undefined;
    if (isToken(bearer ?? cookie, token) || sessions.has(cookie)) return next();
    throw new UserError("unauthorized", "This needs the server's token.", [
      "Open the link that `ambit serve` printed, or send the header Authorization: Bearer TOKEN.",
    ]);
  };
}

/** Exchanges the token of the printed link for a cookie, and redirects to remove the token from the address bar. */
export function signIn(token: string, sessions: Sessions): MiddlewareHandler {
  return async (c, next) => {
    const url = new URL(c.req.url);
    if (!url.searchParams.has("token")) return next();
    if (isToken(c.req.query("token"), token))
      setCookie(c, cookieName(c), sessions.begin(), { httpOnly: true, sameSite: "Strict", path: "/v1" });
    url.searchParams.delete("token");
    return c.redirect(url.href, 303);
  };
}
