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
import { Actions, type RunningAction } from "./actions.js";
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

function send(c: Context, result: Outcome): Response {
  return result.outcome === "error" ? refuse(c, result) : c.json(result);
}

/**
 * Waits briefly for the action, and then replies 202 with the task's current state. A browser has only six connections
 * to a host, so a request must not stay open while an agent works or the queue runs checks.
 */
async function resultOrProgress(c: Context, action: RunningAction, onLateError: (error: unknown) => void) {
  for (;;) {
    const done = await Promise.race([action.result, pause(maxWaitMs)]);
    if (done) return send(c, done);
    const progress = await action.progress().catch(() => undefined);
    if (!progress) continue;
    action.result.catch(onLateError);
    return c.json(progress, 202);
  }
}

async function stateOf(c: Context, action: RunningAction | undefined) {
  if (!action)
    throw new UserError("no-such-action", "The request did not reach the server, so nothing was done.", ["Try again."]);
  const done = await Promise.race([action.result, pause(50)]);
  if (done) return send(c, done);
  const progress = await action.progress().catch(() => undefined);
  return c.json(progress ?? { outcome: "ok", message: "It is in progress." }, 202);
}

export function addJsonRoutes(app: Hono, service: Service, onLateError: (error: unknown) => void): void {
  const actions = new Actions(service.repository.stateDir);
  app.get("/v1/actions/:key", (c) => stateOf(c, actions.find(c.req.param("key"))));
  for (const route of Object.keys(routes) as Route[]) {
    const { method, path } = partsOf(route);
    const schema = routes[route].input;
    const handle = handlers[route] as (service: Service, input: unknown) => Promise<Outcome>;
    app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), limitBody("files" in schema.shape ? 20 : 1), async (c) => {
      const given = method === "GET" ? c.req.query() : await bodyOf(c);
      const input: About = parseRequest<object>(() => schema, { ...given, ...c.req.param() });
      if (method === "GET") return send(c, await handle(service, input));
      const progressOf = path.endsWith("/resolve") ? resolutionInProgress : taskInProgress;
      const hasProgress = (input.task ?? input.card) && !path.endsWith("/check");
      const begin = (): RunningAction => ({
        result: handle(service, input),
        progress: async () => (hasProgress ? service.query((ctx) => progressOf(ctx, input)) : undefined),
      });
      const key = c.req.header("Idempotency-Key");
      return resultOrProgress(c, key === undefined ? begin() : actions.once(key, begin), onLateError);
    });
  }
}
