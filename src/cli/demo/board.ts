import { once } from "node:events";
import { UserError } from "../../base/errors.js";
import type { Stage } from "./stage.js";

/** Leaves agents at work, and one of each decision that is a person's. */
async function leaveBusy(stage: Stage): Promise<void> {
  const run = (intent: string, agent: string, ...flags: string[]) =>
    stage.start("run", intent, ...flags, "--agent", agent);
  stage.say("9. Two agents work on different functions of one file, and a third waits for all of it.");
  await stage.until(run("Limit a cart to 99 items", "cart", "-w", "src/cart.mjs#addItem"), stage.cue("cart"));
  await stage.until(run("Let coupons expire", "coupons", "-w", "src/cart.mjs#applyCoupon"), stage.cue("coupons"));
  const waiter = run("Document the cart", "docs", "-w", "src/cart.mjs", "-s", "docs/**", "--wait");
  await stage.until(waiter, stage.isWaiting("Document the cart"));

  stage.say("10. One agent asks a question, one strays, and one waits for review.");
  await stage.finish(run("Add tax to invoices", "tax", "-w", "src/billing/tax.mjs"), 24);
  await stage.finish(run("Send a receipt by email", "emails", "-w", "src/emails/**"), 11);
  const shared = ["-s", "src/shipping.mjs", "--land", "review"];
  await stage.finish(run("Explain refunds", "refunds", "-s", "docs/billing.md", "--land", "review"), 0);

  stage.say("11. Two tasks share a file and conflict. The resolver keeps dropping one side, so it is left to you.");
  await stage.finish(run("Offer express delivery", "express", ...shared), 0);
  const express = (await stage.findTask("Offer express delivery", "proposed")) ?? "";
  await stage.finish(run("Make delivery cheaper and quicker", "rates", "-s", "src/shipping.mjs"), 0);
  await stage.finish(stage.start("land", express), 20);
  await stage.finish(stage.start("resolve", express, "--agent", "stubborn"), 24);
}

export async function playOnBoard(stage: Stage, port: number, play: (stage: Stage) => Promise<void>): Promise<void> {
  const server = stage.startUnseen("serve", "--port", String(port), "--json");
  await stage
    .until(server, () => server.stdout().endsWith("\n"))
    .catch(() => {
      throw new UserError("no-port", server.output().trim());
    });
  const reply: { message: string; link?: string; error?: { hints: string[] } } = JSON.parse(server.stdout());
  if (reply.error) throw new UserError("no-port", reply.message, reply.error.hints);
  stage.print(`${reply.message}\n`);
  try {
    stage.restMs = 1000;
    await play(stage);
    stage.restMs = 0;
    await leaveBusy(stage);
    stage.say("The board is yours: try its checkpoints. Ctrl-C ends the demo, and removes its repository.");
    stage.print(`Open the board: ${reply.link}\n`);
    await once(stage.signal, "abort");
  } catch (error) {
    if (!stage.signal.aborted) throw error;
  }
}
