import { verify } from "@octokit/webhooks-methods";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ErrorCode } from "../base/error-codes.js";
import { refuse } from "./refusals.js";

/** The same limit as GitHub's. */
const maxPayloadBytes = 25 * 2 ** 20;
const maxRememberedDeliveries = 10_000;

/** Events that may bring a result of CI or a comment. Gitea has a name of its own for each kind of review. */
const newsEvent = /^(status|check_suite|issue_comment|pull_request_(review|review_comment|comment|approved|rejected))$/;

export interface Webhooks {
  /** `POST /v1/webhooks/{forge}`. The signature replaces the token, and the checks of `Host` and `Origin`. */
  routes: Hono;
  /** Asks for news on the pull requests of tasks, as a delivery does. */
  askForNews(): void;
  /** Resolves when no scan is running or scheduled. */
  idle(): Promise<void>;
}

function refuseDelivery(c: Context, code: ErrorCode, message: string, hint: string): Response {
  return refuse(c, { outcome: "error", message, error: { code, message, hints: [hint] } });
}

/**
 * A delivery only says that something may have changed. Its payload is not trusted: `sync` asks the forge and
 * git. Deliveries that arrive during a scan share the next scan.
 */
export function webhooks(secret: string | undefined, sync: (hasPushes: boolean) => Promise<void>): Webhooks {
  const seen = new Set<string>();
  let scans = Promise.resolve();
  let isScheduled = false;
  let hasPushes = false;
  const scanSoon = (isPush: boolean) => {
    hasPushes = (isScheduled && hasPushes) || isPush;
    if (isScheduled) return;
    isScheduled = true;
    scans = scans.then(() => {
      isScheduled = false;
      return sync(hasPushes);
    });
  };

  const routes = new Hono().post(
    "/v1/webhooks/:forge{(?:github|gitea|forgejo)}",
    bodyLimit({
      maxSize: maxPayloadBytes,
      onError: (c) =>
        refuseDelivery(c, "limit", "The payload is over 25 MB.", "The next delivery will start a full scan."),
    }),
    async (c) => {
      if (!secret)
        return refuseDelivery(
          c,
          "no-secret",
          "This server does not accept webhooks.",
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
      if (seen.has(delivery)) return c.json({ outcome: "unchanged", message: "This delivery was received before." });
      seen.add(delivery);
      if (seen.size > maxRememberedDeliveries) seen.delete(seen.values().next().value as string);
      const event = c.req.header("x-github-event") ?? "";
      const isPush = event === "push" || event === "pull_request";
      if (!isPush && !newsEvent.test(event))
        return c.json({ outcome: "unchanged", message: "Only pushes, pull requests, comments and CI are acted on." });
      scanSoon(isPush);
      return c.json({ outcome: "ok", message: "The pull requests will be scanned." }, 202);
    },
  );
  return { routes, askForNews: () => scanSoon(false), idle: () => scans };
}
