import type { Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { partsOf, type Route, routes } from "../api/routes.js";
import { parseRequest } from "../api/schemas.js";
import type { Service } from "../api/service.js";
import { resolutionInProgress } from "../app/resolve/editor/commit.js";
import { type About, taskInProgress } from "../app/tasks/in-progress.js";
import { UserError } from "../base/errors.js";
import { pause } from "../base/timing.js";
import type { Outcome } from "../model/outcome.js";
import { handlers } from "./handlers.js";
import { refuse } from "./refusals.js";

const maxWaitMs = 2000;

function limitBody(megabytes: number) {
  return bodyLimit({
    maxSize: megabytes * 2 ** 20,
    onError(c) {
      // The rest of the body is not read, so the connection cannot be used again.
      c.header("Connection", "close");
      throw new UserError("limit", `The request is too large: the limit is ${megabytes} MB.`, [
        "Send less in one request.",
      ]);
    },
  });
}

async function bodyOf(c: Context): Promise<object> {
  if (!/^application\/json\s*(;|$)/i.test(c.req.header("Content-Type") ?? ""))
    throw new UserError("not-json", "The body must be JSON.", ["Send it with Content-Type: application/json"]);
  const body: unknown = await c.req.json().catch(() => undefined);
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new UserError("usage", "The body must be a JSON object.", [
    "See its fields in /v1/openapi.json. If there are none, send {}.",
  ]);
}

/**
 * Waits briefly for the call, and then replies 202 with the task's current state. A browser has only six connections
 * to a host, so a request must not stay open while an agent works or the queue runs checks.
 */
async function resultOrProgress(
  readProgress: () => Promise<Outcome | undefined>,
  call: Promise<Outcome>,
  onLateError: (error: unknown) => void,
) {
  for (;;) {
    const done = await Promise.race([call, pause(maxWaitMs)]);
    if (done) return { result: done, status: 200 as const };
    const progress = await readProgress().catch(() => undefined);
    if (!progress) continue;
    call.catch(onLateError);
    return { result: progress, status: 202 as const };
  }
}

export function addJsonRoutes(app: Hono, service: Service, onLateError: (error: unknown) => void): void {
  for (const key of Object.keys(routes) as Route[]) {
    const { method, path } = partsOf(key);
    const schema = routes[key].input;
    const handle = handlers[key] as (service: Service, input: unknown) => Promise<Outcome>;
    app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), limitBody("files" in schema.shape ? 20 : 1), async (c) => {
      const given = method === "GET" ? c.req.query() : await bodyOf(c);
      const input: About = parseRequest<object>(() => schema, { ...given, ...c.req.param() });
      const call = handle(service, input);
      const progressOf = path.endsWith("/resolve") ? resolutionInProgress : taskInProgress;
      const { result, status } =
        method === "POST" && (input.task ?? input.card) && !path.endsWith("/check")
          ? await resultOrProgress(() => service.query((ctx) => progressOf(ctx, input)), call, onLateError)
          : { result: await call, status: 200 as const };
      return result.outcome === "error" ? refuse(c, result) : c.json(result, status);
    });
  }
}
