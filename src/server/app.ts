import { Hono } from "hono";
import { failureFrom } from "../api/exit-codes.js";
import { openApiDocument } from "../api/openapi.js";
import type { Service } from "../api/service.js";
import { UserError } from "../base/errors.js";
import { requireSameOrigin, requireToken, signIn } from "./access.js";
import { streamEvents } from "./events.js";
import { addJsonRoutes } from "./json-routes.js";
import { addPages, strictHeaders } from "./pages.js";
import { refuse } from "./refusals.js";
import { Sessions } from "./sessions.js";

/** `onError` receives internal errors, and errors that happen after the reply was sent. */
export function createApp(service: Service, token: string, webhooks: Hono, onError: (error: unknown) => void): Hono {
  const app = new Hono();
  app.onError((error, c) => {
    if (!(error instanceof UserError)) onError(error);
    return refuse(c, failureFrom(error));
  });
  app.notFound((c) =>
    refuse(c, failureFrom(new UserError("no-such-route", "There is no such route.", ["See /v1/openapi.json."]))),
  );
  app.use(strictHeaders, async (c, next) => {
    c.header("Cache-Control", "no-store");
    await next();
  });

  // Webhooks come first: they may arrive through a tunnel, so their signature replaces the origin and token checks.
  app.route("/", webhooks);
  app.use(requireSameOrigin);
  const sessions = new Sessions(service.repository.stateDir);
  addPages(app, signIn(token, sessions));
  app.use("/v1/*", requireToken(token, sessions));
  app.get("/v1/openapi.json", (c) => c.json(openApiDocument()));
  app.get("/v1/events", (c) => streamEvents(c, service));
  addJsonRoutes(app, service, onError);
  return app;
}
