import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Service } from "../api/service.js";
import { failedWith, messageOf, UserError } from "../base/errors.js";
import { createApp } from "./app.js";
import { pullSync } from "./pull-sync.js";
import { webhooks } from "./webhooks.js";

export interface ServeOptions {
  port: number;
  signal: AbortSignal;
  onReady(address: string, link: string): void;
  onError(error: unknown): void;
}

const askEveryMs = 60_000;

function chooseToken(): string {
  const token = process.env.AMBIT_TOKEN || randomBytes(24).toString("base64url");
  if (/^[!-~]+$/.test(token)) return token;
  throw new UserError("usage", "AMBIT_TOKEN must be ASCII without spaces, to fit in a header.", [
    "Unset it to get a random token.",
  ]);
}

/** Serves the repository that contains `cwd` on the loopback address, until the signal aborts. */
export async function serve(cwd: string, { port, signal, onReady, onError }: ServeOptions): Promise<void> {
  const token = chooseToken();
  const service = await Service.open(cwd, signal);
  const secret = process.env.AMBIT_WEBHOOK_SECRET;
  const sync = pullSync(service, onError);
  const hooks = webhooks(secret, sync);
  // Other libraries in this process rely on Node's own Request and Response.
  const listener = getRequestListener(createApp(service, token, hooks.routes, onError).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer(listener);
  // A comment may come while its task is busy, and not every server has a webhook.
  const asking = setInterval(hooks.askForNews, askEveryMs);
  try {
    await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
      const reason = failedWith(error, "EADDRINUSE") ? "it is in use" : messageOf(error);
      throw new UserError("no-port", `Ambit cannot listen on port ${port}: ${reason}.`, [
        "Choose another port with --port, or let Ambit pick one: ambit serve --port 0",
      ]);
    });
    const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    onReady(address, `${address}/?${new URLSearchParams({ token })}`);
    // Webhook deliveries may have been missed while no server ran.
    if (secret) await sync(true);
    else hooks.askForNews();
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    clearInterval(asking);
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
    await hooks.idle();
    await service.close();
  }
}
