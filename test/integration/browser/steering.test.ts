import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { scratchRepo, until } from "../../support/repo.js";
import { audit, button, link, region, see, seeInert, useBrowser } from "./browser.js";

const open = useBrowser();

test("a task is started with a completed scope and a forecast, and then told, stopped, synced and resumed", async () => {
  const agent = `echo "<b>turn</b> begins"; grep -o "Use cents" || true; await-cue end; echo "// x" >> src/tax.ts`;
  const repo = scratchRepo({
    "src/cart.ts": "export function addItem() {}\n\nexport function total() {\n  return 1;\n}\n",
    "src/tax.ts": "",
    "ambit.toml": `[agents.mine]\ncommand = '${agent}'\n`,
  });
  const holder = await repo.claim("Sum the cart", ["-w", "src/cart.ts#total", "--land", "review"], {
    "src/cart.ts": "export function addItem() {}\n\nexport function total() {\n  return 2;\n}\n",
  });
  const page = await open((await served(repo)).link);
  await see(page, "Sum the cart");
  await page.keyboard.press("n");
  await page.getByLabel("What should be done?").fill("Add tax");
  expect(await button(page, "Start").isDisabled()).toBe(true);
  const scope = page.getByRole("combobox", { name: "Scope" });
  await scope.fill("sr");
  await page.getByRole("option", { name: "src/", exact: true }).click();
  await page.getByRole("option", { name: "src/**" }).waitFor();
  await audit(page, "new-completing");
  await page.getByRole("option", { name: "src/tax.ts" }).click();
  await see(region(page, "If it starts now"), "Nothing is in its way");
  await scope.fill("src/cart.ts#tot");
  await page.getByRole("option", { name: "src/cart.ts#total" }).waitFor();
  for (const key of ["ArrowDown", "Enter"]) await scope.press(key);
  await see(region(page, "If it starts now"), `until ${holder.id} has proposed its work`);
  await audit(page, "new-waits");
  await repo.ambit("propose", holder.id);
  await see(region(page, "If it starts now"), /^On top of$/);

  await page.reload();
  await page.getByLabel("What should be done?").press("Control+Enter");
  const said = region(page, "Conversation");
  await seeInert(page, "<b>turn</b> begins");
  await link(region(page, "Stack"), "Sum the cart").waitFor();
  const id = new URL(page.url()).pathname.split("/").at(-1);
  await button(page, "Release").click();
  await button(page.getByRole("dialog"), "Cancel").click();
  await audit(page, "task-running");

  await button(page, "Stop").click();
  await page.getByRole("article", { name: `Stopped ${id}` }).waitFor();
  repo.commit({ "later.txt": "" });
  await button(page, "Sync").click();
  await see(page.getByRole("log"), "later.txt");
  await button(page, "Resume").click();
  await see(said, "Turn 2");
  await said.getByRole("textbox").fill("Use cents");
  await page.reload();
  await button(said, "Send").click();
  await see(said, "has not heard 1 message");
  repo.cue("end");
  await said.locator("pre", { hasText: "Use cents" }).waitFor();
  await see(page.locator(".task-head"), "cleared");
  await repo.ambit("land", holder.id);
  await button(page, "Undo").waitFor();
  expect(repo.read("src/tax.ts")).toContain("// x");
});

test("text that is typed in one tab appears in another, so that neither overwrites it", async () => {
  const page = await open((await served(scratchRepo())).link.replace("/?", "/new?"));
  const other = await page.context().newPage();
  await other.goto(page.url());
  const [first, second] = [page, other].map((tab) => tab.getByLabel("What should be done?"));
  await second.waitFor();
  await first.fill("A long thought");
  await expect.poll(() => second.inputValue(), { timeout: 60_000 }).toBe("A long thought");
  await second.press("End");
  await second.press("s");
  await expect.poll(() => first.inputValue(), { timeout: 60_000 }).toBe("A long thoughts");
});

test("a failed check, a killed agent, a lapsed claim and an obstacle are in the inbox, each with its way on", async () => {
  const repo = scratchRepo({ mine: "", "ambit.toml": `[checks]\ntest = "! grep -s 'is broken' tested"\n` });
  const page = await open((await served(repo)).link);
  await page.context().grantPermissions(["notifications"]);
  await page.addInitScript(`window.notified = [];
    document.hasFocus = () => false;
    window.Notification = class { static permission = "granted"; static requestPermission = async () => "granted";
      constructor(title) { notified.push(title); } };`);
  await page.reload();
  await see(page, "Nothing waits for you");
  await button(page, "Notify me").click();
  await page.getByRole("button", { name: "Notify me", pressed: true }).waitFor();

  const fix = "if [ -e tested ]; then echo fine > tested; else echo it is broken > tested; fi";
  const { task: failed } = await repo.run("Fail the check", ["-w", "tested"], fix).done;
  const killed = repo.run(
    "Be killed",
    ["-w", "half"],
    `touch half; echo last words; echo $$ > "$CUES/pid"; await-cue no`,
  );
  await see(region(page, "Working"), "Be killed");
  process.kill(Number(await until(() => repo.hasCue("pid") && repo.read("pid", repo.cues))), "SIGKILL");
  await killed.done;
  await repo.claim("Lapse", ["-w", "slow", "--lease", "1s"]);
  repo.write({ mine: "my edit\n" });
  await repo.run("Meet an edit", ["-w", "mine"], "echo theirs > mine").done;
  await expect.poll(() => page.title(), { timeout: 60_000 }).toBe("(4) Board · Ambit");
  await see(region(page, "Needs you").getByRole("listitem").filter({ hasText: "Be killed" }), /^stopped$/);
  expect(await region(page, "Working").getByRole("listitem").count()).toBe(0);
  expect(await page.evaluate("notified")).toContain("Failed check: Fail the check");

  const item = (kind: string) => region(page, "Inbox").getByRole("article", { name: kind });
  const evidence = {
    "Failed check": "it is broken",
    "Agent failed": "last words",
    "Claim lapsed": "lapsed",
    Obstacle: "mine",
  };
  for (const [kind, text] of Object.entries(evidence)) {
    await button(item(kind), new RegExp(`^${kind}`)).click();
    await see(item(kind).locator(".body"), text);
  }
  await audit(page, "inbox-stalled");
  await button(item("Claim lapsed"), "Release").click();
  await button(item("Failed check"), "Have its agent fix it").click();
  await item("Failed check").waitFor({ state: "detached" });
  await button(item("Agent failed"), "Propose as it is").click();
  await see(item("Ready to land"), "Be killed");
  await button(item("Ready to land"), "Land").click();
  // A later run of the queue would take the task along by itself.
  for (const intent of ["Fail the check", "Be killed"]) await see(region(page, "Done"), intent);
  repo.git("checkout", "mine");
  await button(item("Obstacle"), "Land").click();
  await see(page, "Nothing waits for you");
  await until(() => repo.git("ls-files").includes("half\nmine\ntested") && repo.read("mine") === "theirs\n");

  await link(region(page, "Done"), "Fail the check").click();
  await see(region(page, "Evidence"), /^passed$/);
  await region(page, "Evidence").getByText("test failed").click();
  await see(region(page, "Output of test"), "it is broken");
  expect((await repo.ambit("show", failed.id)).checkRuns.map(({ checks }) => checks[0].status)).toEqual([
    "passed",
    "failed",
  ]);
});
