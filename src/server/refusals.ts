import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { ErrorCode } from "../base/error-codes.js";
import type { Failure } from "../model/outcome.js";

const statuses: Record<string, ContentfulStatusCode> = {
  usage: 400,
  unauthorized: 401,
  "bad-signature": 401,
  forbidden: 403,
  "person-only": 403,
  "no-such-action": 404,
  "no-such-card": 404,
  "no-such-log": 404,
  "no-such-pull": 404,
  "no-such-repo": 404,
  "no-such-route": 404,
  "no-such-task": 404,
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
  "no-secret": 503,
  interrupted: 503,
} satisfies { [Code in ErrorCode]?: ContentfulStatusCode };

/** Sends a failure. A code that `statuses` does not list is a conflict with the current state, and gets 409. */
export function refuse(c: Context, failure: Failure): Response {
  const { code } = failure.error;
  if (code === "unauthorized") c.header("WWW-Authenticate", "Bearer");
  return c.json(failure, statuses[code] ?? 409);
}
