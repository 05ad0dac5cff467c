import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.js";
import type { DemoRunner } from "./runner.js";

/** Leaves some agents running, and one example of each decision that needs a person. */
async function leaveBusy(demo: DemoRunner): Promise<void> {
  const run = (intent: string, agent: string, ...flags: string[]) =>
    demo.start("run", intent, ...flags, "--agent", agent);
  demo.heading("9. Two agents work on different functions of one file, and a third waits for all of it.");
  await demo.until(run("Limit a cart to 99 items", "cart", "-w", "src/cart.mjs#addItem"), demo.hasSignalled("cart"));
  await demo.until(
    run("Let coupons expire", "coupons", "-w", "src/cart.mjs#applyCoupon"),
    demo.hasSignalled("coupons"),
  );
  const waiter = run("Document the cart", "docs", "-w", "src/cart.mjs", "-s", "docs/**", "--wait");
  await demo.until(waiter, demo.isWaiting("Document the cart"));

  demo.heading("10. One agent asks a question, one writes outside its scope, and one fails the check.");
  await demo.finish(run("Add tax to invoices", "tax", "-w", "src/billing/tax.mjs"), 24);
  await demo.finish(run("Send a receipt by email", "emails", "-w", "src/emails/**"), 11);
  const shared = ["-s", "src/shipping.mjs", "--land", "review"];
  await demo.finish(run("Rank search results", "ranking", "-w", "src/search/**"), 22);

  demo.heading("11. Two tasks share a file and conflict. The resolver keeps dropping one side, so it is left to you.");
  await demo.finish(run("Offer express delivery", "express", ...shared), 0);
  const express = (await demo.findTask("Offer express delivery", "proposed")) ?? "";
  await demo.finish(run("Make delivery cheaper and quicker", "rates", "-s", "src/shipping.mjs"), 0);
  await demo.finish(demo.start("land", express), 20);
  await demo.finish(demo.start("resolve", express, "--agent", "stubborn"), 24);

  demo.heading("12. Three tasks build on each other, and wait for review as a stack.");
  const stacked = ["-w", "src/refunds.mjs", "--stack", "--land", "review"];
  await demo.finish(run("Refund an order", "refunds", ...stacked), 0);
  await demo.finish(run("Refuse refunds after 30 days", "deadline", ...stacked), 0);
  await demo.finish(run("Give a receipt for a refund", "receipts", ...stacked), 0);
}

export async function playOnBoard(
  demo: DemoRunner,
  port: number,
  play: (demo: DemoRunner) => Promise<void>,
): Promise<void> {
  const server = demo.startSilently("serve", "--port", String(port), "--json");
  await demo
    .until(server, () => server.stdout().endsWith("\n"))
    .catch(() => {
      throw new UserError("no-port", server.output().trim(), ["Try again, or run it without the board: ambit demo"]);
    });
  const reply: { message: string; link?: string; error?: { hints: string[] } } = JSON.parse(server.stdout());
  if (reply.error) throw new UserError("no-port", reply.message, reply.error.hints);
  demo.print(`${reply.message}\n`);
  try {
    demo.pauseMs = 1000;
    await play(demo);
    demo.pauseMs = 0;
    await leaveBusy(demo);
    // From now on, the agent whose work fails the check is able to fix it.
    writeFileSync(join(demo.signalFolder, "visitor"), "");
    demo.heading("The board is yours: go through its inbox, or start a task with the agent stand-in.");
    demo.print("Ctrl-C ends the demo, and removes its repository.\n");
    demo.print(`Open the board: ${reply.link}\n`);
    await once(demo.signal, "abort");
  } catch (error) {
    if (!demo.signal.aborted) throw error;
  } finally {
    await demo.releaseAll();
  }
}
