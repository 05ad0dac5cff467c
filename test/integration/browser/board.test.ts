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
  page.on("request", (request) => requested.push(request));
  await see(page, "ambit run");
  expect(page.url()).not.toContain("token");
  await audit(page, "board-empty");

  const script = "echo first line; sed -i s/1/2/ src/cart.ts; await-cue talk; echo second line; await-cue finish";
  const first = repo.run("Count items", ["-w", "src/cart.ts#addItem"], script);
  await see(region(page, "Working"), "first line");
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
  await see(region(page, "Conversation"), "first line");
  repo.cue("talk");
  await see(region(page, "Conversation"), "second line");
  await page.goBack();
  expect(await page.getByRole("searchbox").inputValue()).toBe("ADDITEM");
  await page.getByRole("searchbox").fill("");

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
    .getByRole("img", { name: /^waiting for a claim .*working / })
    .waitFor();
  await see(region(page, "Most waited for today"), /src\/cart.ts.* by 1 task/);
  await link(region(page, "Done"), "Count items").click();
  await see(region(page, "Evidence"), "passed");
  await page.getByText("History").click();
  await see(page.locator(".history"), "landed as");
  await audit(page, "task-landed");
  const isElsewhere = (request) => new URL(request.url()).origin !== new URL(page.url()).origin;
  expect(requested.filter((it) => it.isNavigationRequest() || isElsewhere(it)).map((it) => it.url())).toEqual([]);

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
  await see(region(page, "Needs you"), "failed test");
  expect(await region(page, "Landing").getByRole("link").count()).toBe(0);
  await audit(page, "board-returned");
  await link(card, "Paid for").click();
  await see(region(page, "Details"), "$1.25, 1 turn");
});

test("any task can be found, its state stays in view, and the focus stays with a task that moves", async () => {
  const repo = scratchRepo({ "src/a.ts": "", "src/b.ts": "", "docs/c.md": "" });
  const intent = `The oldest ${"and a very long intent ".repeat(400)}`;
  const { task: oldest } = await repo.run(intent, ["-w", "old"], "seq 40000; touch old").done;
  await repo.ambit("undo", oldest.id);
  const others = await Promise.all(Array.from({ length: 10 }, (_, i) => repo.claim(`Other ${i}`, ["-w", `o${i}`])));
  await repo.ambit("release", ...others.map(({ id }) => id));
  const holder = await repo.claim("Hold the source", ["-w", "src/**"]);
  repo.run("Wait for one file", ["-w", "docs/c.md", "-w", "src/b.ts", "--wait"], "await-cue never");
  const { link: signIn, address } = await served(repo);
  const page = await open(signIn, /404/);

  const row = (name: string) =>
    region(page, "Map")
      .getByRole("listitem")
      .filter({ has: page.getByTitle(name) });
  await link(row("a.ts"), "Hold the source").waitFor();
  await link(row("b.ts"), holder.id).waitFor();
  expect(await link(row("c.md"), holder.id).count()).toBe(0);
  await page.keyboard.press("/");
  await page.keyboard.type("src/a.ts");
  await region(page, "Waiting").getByRole("listitem").waitFor({ state: "detached" });
  await link(region(page, "Working"), "Hold the source").waitFor();

  await page.getByRole("searchbox").fill("");
  await link(region(page, "Working"), "Hold the source").focus();
  await repo.ambit("release", holder.id);
  await region(page, "Done").locator(":focus", { hasText: "Hold the source" }).waitFor();

  const found = link(region(page, "Done"), /^The oldest/);
  expect(await found.count()).toBe(0);
  await button(page, "Show older tasks").click();
  await found.waitFor();
  await page.goto(`${address}/?q=${oldest.name}`);
  const state = region(page, "Done").getByText(/not checked, undone by/);
  expect(await state.evaluate((it) => it.parentElement.scrollWidth <= it.parentElement.clientWidth)).toBe(true);
  await found.click();
  const { y, height } = await page
    .locator(".task-head")
    .getByText(/not checked, undone by/)
    .boundingBox();
  expect(y + height).toBeLessThan(200);

  const said = region(page, "Conversation");
  await see(said, /39999\s40000/);
  await audit(page, "task-long");
  for (let shown = 0; await button(said, "Show earlier").count(); ) {
    shown = await said.getByRole("listitem").count();
    await button(said, "Show earlier").click();
    await said.getByRole("listitem").nth(shown).waitFor();
  }
  expect((await said.locator("pre").allTextContents()).join("\n")).toBe(repo.sh("seq 40000"));

  await page.goto(`${address}/no/such/page`);
  await see(page, "There is no such page");
});

test("the tasks of a plan that have not begun are listed, with what each waits for", async () => {
  const task = (name, more = "") =>
    `[[tasks]]\nname = "${name}"\nintent = "Do the ${name}"\nwrite = ["${name}"]\ncommand = "await-cue go; touch ${name}"\n${more}\n`;
  const repo = scratchRepo({ "plan.toml": task("first") + task("second") + task("third", 'after = ["first"]') });
  const plan = repo.start(["plan", "plan.toml", "--jobs", "1"]);
  const page = await open((await served(repo)).link);
  const waiting = region(page, "Waiting").getByRole("listitem");
  await see(waiting.filter({ hasText: "Do the second" }), "waits for a free job");
  await see(waiting.filter({ hasText: "Do the third" }), "comes after first");
  await audit(page, "board-plan");
  repo.cue("go");
  await plan.done;
  await see(region(page, "Done"), "Do the third");
  await expect.poll(() => waiting.count(), { timeout: 60_000 }).toBe(0);
});

test("the demo plays on the board, and leaves one of each decision", async () => {
  const demo = scratchRepo().start(["demo", "--serve"], { json: false });
  await expect.poll(() => demo.stdout, { timeout: 60_000 }).toContain("token=");
  const page = await open(/http\S+token=\S+/.exec(demo.stdout)[0]);
  await expect.poll(() => demo.stdout + demo.stderr, { timeout: 180_000 }).toContain("The board is yours");
  await see(region(page, "Done"), "Add invoice retries");
  await link(page, "Inbox 7").waitFor();
  await expect.poll(() => page.title()).toBe("(7) Board · Ambit");
  expect(await region(page, "Stacks").getByRole("link").allTextContents()).toEqual([
    "Give a receipt for a refund",
    "Refuse refunds after 30 days",
    "Refund an order",
  ]);
  await audit(page, "board");
  await link(region(page, "Working"), "Limit a cart").click();
  await audit(page, "task");
  await link(page, "Inbox").click();
  await see(page, "Attempt 5 of 5");
  await audit(page, "checkpoints");
  await link(page, "Open the editor").click();
  await page.locator(".side-incoming .tok-keyword").nth(2).waitFor();
  await button(page, "Common ancestor").click();
  await audit(page, "editor");
  await link(page, "Pull requests").click();
  await see(page, "No forge is set up");
  await audit(page, "pulls-none");

  await link(page, "New task").click();
  await page.getByLabel("What should be done?").fill("Say when we are open");
  await page.getByLabel("Scope").fill("docs/hours.md");
  await button(page, "Start").click();
  await see(region(page, "Conversation"), "Landed as");
  await see(region(page, "Changes"), "- Say when we are open");
  await page.getByRole("textbox").fill("Add Sundays");
  await button(page, "Send").click();
  await see(region(page, "Details"), "Follows");

  await page.close();
  demo.child.kill("SIGINT");
  expect((await demo.done).code).toBe(0);
});
