import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { scratchRepo } from "../../support/repo.js";
import { audit, button, link, region, see, useBrowser } from "./browser.js";

const open = useBrowser();

test("the board follows a task from its claim to its landing, with no reload", async () => {
  const repo = scratchRepo({
    "src/cart.ts": "export function addItem() {\n  return 1;\n}\n\nexport function total() {}\n",
    "ambit.toml": '[checks]\ntest = "await-cue pass"\n',
  });
  const page = await open((await served(repo)).link);
  const requested = [];
  page.on("request", (request) => requested.push(new URL(request.url())));
  await see(page, "ambit run");
  expect(page.url()).not.toContain("token");
  await audit(page, "board-empty");

  const script = "echo first line; sed -i s/1/2/ src/cart.ts; await-cue talk; echo second line; await-cue finish";
  const first = repo.run("Count items", ["-w", "src/cart.ts#addItem"], script);
  await see(region(page, "Working"), "agent running");
  await see(region(page, "Working"), /\d+m left/);
  const [{ id }] = (await repo.ambit("status")).tasks;
  repo.run("Rewrite the cart", ["-w", "src/**", "--wait"], "await-cue never");
  await see(region(page, "Waiting"), "Rewrite the cart");
  const rows = region(page, "Map").getByRole("listitem");
  await link(rows.filter({ hasText: "addItem" }), "Count items").waitFor();
  await link(rows.filter({ hasText: /^srcwaits/ }), id).waitFor();

  await page.getByRole("searchbox").fill("ADDITEM");
  await region(page, "Waiting").getByRole("link").waitFor({ state: "detached" });
  await link(region(page, "Working"), "Count items").press("Enter");
  await see(region(page, "Changes"), "+  return 2;");
  await see(region(page, "Log"), "first line");
  repo.cue("talk");
  await see(region(page, "Log"), "second line");
  await page.goBack();

  repo.cue("finish");
  await see(region(page, "Queue for main"), "running test");
  await link(region(page, "Queue for main"), "Count items").waitFor();
  await audit(page, "board-queue");
  repo.cue("pass");
  await first.done;
  await see(region(page, "Working"), "Rewrite the cart");
  await region(page, "Timeline")
    .getByRole("img", { name: /^working .*checking / })
    .waitFor();
  await region(page, "Timeline")
    .getByRole("img", { name: /^waiting .*working / })
    .waitFor();
  await link(region(page, "Done"), "Count items").click();
  await see(region(page, "Evidence"), "passed");
  await see(region(page, "History"), "landed as");
  await audit(page, "task-landed");
  expect(requested.filter(({ pathname }) => !pathname.startsWith("/v1/") && !/\.(woff2|svg)$/.test(pathname))).toEqual(
    [],
  );

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await button(page, "Switch between light and dark").click();
  await page.reload();
  expect(await background()).not.toBe(light);
});

test("a task shows its agent and cost, and one that failed its check is not shown as landing", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "! test -e broken"\n' });
  const usage = {
    inputTokens: 9,
    cacheCreationInputTokens: 0,
    cacheReadInputTokens: 0,
    outputTokens: 2,
    costUSD: 1.25,
  };
  const result = JSON.stringify({ type: "result", result: "Done", modelUsage: { model: usage } });
  repo.write({ "bin/claude": `#!/bin/sh\ntouch paid\necho '${result}'\n` }, repo.sandbox);
  const page = await open((await served(repo)).link);
  await repo.ambit("run", "Paid for", "-w", "paid", "--agent", "claude");
  const card = region(page, "Done").getByRole("listitem").filter({ hasText: "Paid for" });
  await see(card, /^\$1\.25$/);
  await see(card, "tester with claude");
  await see(page, /^1 turn · \$1\.25$/);

  await repo.run("Break it", ["-w", "broken"], "touch broken").done;
  await see(page, /^2 turns · \$1\.25\+$/);
  await see(region(page, "Held"), "sent back");
  await see(region(page, "Held"), "failed test");
  expect(await region(page, "Landing").getByRole("link").count()).toBe(0);
  await audit(page, "board-returned");
  await link(card, "Paid for").click();
  await see(region(page, "Details"), "$1.25, 1 turn");
});

test("a page says when it lacks the token or the server, and catches up when that is back", async () => {
  const repo = scratchRepo();
  const env = { AMBIT_TOKEN: "the-same-twice" };
  const { address, link: signIn, running } = await served(repo, env);
  const page = await open(address, /401|ERR_/);
  await see(page, "Open the link that Ambit printed");
  await audit(page, "signed-out");

  await page.goto(signIn);
  await see(page, "No tasks yet");
  running.child.kill();
  await running.done;
  await see(page, "Reconnecting");
  await repo.claim("Claimed meanwhile", ["-w", "a"]);
  repo.start(["serve", "--port", new URL(address).port], { json: false, env });
  await see(region(page, "Working"), "Claimed meanwhile");
  await see(page, "Live");
});

test("the demo plays on the board, and leaves one of each decision", async () => {
  const demo = scratchRepo().start(["demo", "--serve"], { json: false });
  await expect.poll(() => demo.stdout, { timeout: 60_000 }).toContain("token=");
  const page = await open(/http\S+token=\S+/.exec(demo.stdout)[0]);
  await expect.poll(() => demo.stdout + demo.stderr, { timeout: 180_000 }).toContain("The board is yours");
  await see(region(page, "Done"), "Add invoice retries");
  await link(page, "Checkpoints 4").waitFor();
  await audit(page, "board");
  await link(region(page, "Working"), "Limit a cart").click();
  await audit(page, "task");
  await link(page, "Checkpoints").click();
  await see(page, "Attempt 5 of 5");
  await audit(page, "checkpoints");
  await link(page, "Open the editor").click();
  await page.locator(".side-incoming .tok-keyword").nth(2).waitFor();
  await button(page, "Common ancestor").click();
  await audit(page, "editor");
  await link(page, "Pull requests").click();
  await see(page, "No forge is set up");
  await audit(page, "pulls-none");

  await page.close();
  demo.child.kill("SIGINT");
  expect((await demo.done).code).toBe(0);
});
