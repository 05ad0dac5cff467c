import { verify } from "@octokit/webhooks-methods";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ErrorCode } from "../base/error-codes.js";
import { refuse } from "./refusals.js";

/** GitHub's own cap on a payload. */
const largestPayload = 25 * 2 ** 20;
const rememberedDeliveries = 10_000;

export interface Webhooks {
  /** `POST /v1/webhooks/{forge}`. The signature stands in for the token, and for the checks of `Host` and `Origin`. */
  routes: Hono;
  /** Resolves when no scan is running or due. */
  idle(): Promise<void>;
}

function refuseDelivery(c: Context, code: ErrorCode, message: string, hint: string): Response {
  return refuse(c, { outcome: "error", message, error: { code, message, hints: [hint] } });
}

/**
 * A delivery only says that something may have changed. Nothing in its payload is believed: `sync` asks the forge and
 * git. Deliveries that come in during a scan share the next one.
 */
export function webhooks(secret: string | undefined, sync: () => Promise<void>): Webhooks {
  const seen = new Set<string>();
  let scans = Promise.resolve();
  let isDue = false;
  const scanSoon = () => {
    if (isDue) return;
    isDue = true;
    scans = scans.then(() => {
      isDue = false;
      return sync();
    });
  };

  const routes = new Hono().post(
    "/v1/webhooks/:forge{(?:github|gitea|forgejo)}",
    bodyLimit({
      maxSize: largestPayload,
      onError: (c) => refuseDelivery(c, "limit", "The payload is over 25 MB.", "The next delivery makes up for it."),
    }),
    async (c) => {
      if (!secret)
        return refuseDelivery(
          c,
          "no-secret",
          "This server takes no webhooks.",
          "Start it with AMBIT_WEBHOOK_SECRET set.",
        );
      // Gitea and Forgejo send GitHub's headers too.
      const [payload, signature] = [await c.req.text(), c.req.header("x-hub-signature-256") ?? ""];
      if (!payload || !/^sha256=[0-9a-f]{64}$/.test(signature) || !(await verify(secret, payload, signature)))
        return refuseDelivery(
          c,
          "bad-signature",
          "The signature does not match.",
          "Give the webhook the secret in AMBIT_WEBHOOK_SECRET.",
        );

      const delivery = c.req.header("x-github-delivery") ?? signature;
      if (seen.has(delivery)) return c.json({ outcome: "unchanged", message: "This delivery has come before." });
      seen.add(delivery);
      if (seen.size > rememberedDeliveries) seen.delete(seen.values().next().value as string);
      if (!["push", "pull_request"].includes(c.req.header("x-github-event") ?? ""))
        return c.json({ outcome: "unchanged", message: "Only push and pull_request events are acted on." });
      scanSoon();
      return c.json({ outcome: "ok", message: "The pull requests will be scanned." }, 202);
    },
  );
  return { routes, idle: () => scans };
}
