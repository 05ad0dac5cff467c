import { Hono } from "hono";
import { failureFrom } from "../api/exit-codes.js";
import { openApiDocument } from "../api/openapi.js";
import type { Service } from "../api/service.js";
import { UserError } from "../base/errors.js";
import { ownOriginOnly, tokenOnly } from "./access.js";
import { streamEvents } from "./events.js";
import { addJsonRoutes } from "./json-routes.js";
import { addPages, strictHeaders } from "./pages.js";
import { refuse } from "./refusals.js";

/** `onError` gets the faults that are Ambit's own, and those that no caller is left to hear. */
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

  // Their signature stands in for all that follows, and they may come through a tunnel.
  app.route("/", webhooks);
  app.use(ownOriginOnly);
  addPages(app, token);
  app.use("/v1/*", tokenOnly(token));
  app.get("/v1/openapi.json", (c) => c.json(openApiDocument()));
  app.get("/v1/events", (c) => streamEvents(c, service));
  addJsonRoutes(app, service, onError);
  return app;
}
