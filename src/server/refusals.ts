import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Failure } from "../model/outcome.js";

const statuses: Record<string, ContentfulStatusCode> = {
  usage: 400,
  unauthorized: 401,
  forbidden: 403,
  "person-only": 403,
  limit: 413,
  "not-json": 415,
  "not-conflicted": 422,
  "not-regenerated": 422,
  unresolved: 422,
  unsupported: 422,
  internal: 500,
  "forge-down": 502,
  "rate-limited": 503,
  "store-unreachable": 503,
  interrupted: 503,
};

/** Any other refusal is about the state that things are in. */
export function refuse(c: Context, failure: Failure): Response {
  const { code } = failure.error;
  if (code === "unauthorized") c.header("WWW-Authenticate", "Bearer");
  return c.json(failure, statuses[code] ?? (code.startsWith("no-such-") ? 404 : 409));
}
