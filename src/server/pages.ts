import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Hono, MiddlewareHandler } from "hono";
import { html } from "hono/html";
import { NONCE, secureHeaders } from "hono/secure-headers";

const dist = dirname(fileURLToPath(import.meta.url));
const pages = ["/", "/checkpoints", "/new", "/pulls", "/tasks/:id", "/review/:task", "/resolve/factory-conflicts"];
const [self, none] = [["'self'"], ["'none'"]];

export const strictHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: none,
    scriptSrc: self,
    // CodeMirror writes a style sheet of its own.
    styleSrc: [...self, NONCE],
    connectSrc: self,
    imgSrc: self,
    fontSrc: self,
    baseUri: none,
    formAction: none,
    frameAncestors: none,
    requireTrustedTypesFor: ["'script'"],
  },
});

const shell = (nonce: string | undefined) => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="style-nonce" nonce="${nonce}">
<title>Ambit</title>
<link rel="icon" href="/web/icon.svg">
<link rel="stylesheet" href="/web/app.css">
<script type="module" src="/web/app.js"></script>
<body></body>
</html>`;

/** The pages contain no data, so they need no token. */
export function addPages(app: Hono, signIn: MiddlewareHandler): void {
  app.on("GET", pages, signIn, (c) => c.html(shell(c.get("secureHeadersNonce"))));
  app.get("/web/*", serveStatic({ root: dist }));
  // A person who has typed a wrong address gets a page that says so, and a program gets JSON.
  app.get("*", async (c, next) => {
    const isForPerson = !c.req.path.startsWith("/v1/") && c.req.header("Accept")?.includes("text/html");
    return isForPerson ? c.html(shell(c.get("secureHeadersNonce")), 404) : next();
  });
}
