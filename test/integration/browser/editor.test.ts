import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { conflictRepo } from "../../support/conflict.js";
import { scratchRepo, until } from "../../support/repo.js";
import { audit, button, editorText, link, region, see, seeInert, useBrowser } from "./browser.js";

const open = useBrowser();
const editorOf = async (repo, query: string) =>
  open((await served(repo)).link.replace("/?", `/resolve/factory-conflicts?${query}&`));

test("a branch is resolved by keyboard, with undo, and an underline is not taken for a marker", async () => {
  const text = (word) =>
    `Title\r\n${word}\r\n${"same\r\n".repeat(6)}${word === "ours" ? "Heading\r\n=======\r\n" : ""}${word} two\r\n`;
  const { repo } = conflictRepo(["false"], {
    base: { "a.md": text("base") },
    current: { "a.md": text("ours") },
    incoming: { "a.md": text("theirs") },
  });
  const page = await editorOf(repo, "branch=feature");
  const resolved = button(page, "Mark as resolved");
  await see(page, "2 blocks left");
  const original = await editorText(page);
  expect(original).toContain("<<<<<<< feature\nours\n=======\ntheirs\n>>>>>>> main\n");
  await button(page, "Common ancestor").click();
  expect(await page.locator(".block-ancestor").allTextContents()).toEqual(["base", "base two"]);

  await page.locator(".cm-content").focus();
  await page.keyboard.press("Alt+2");
  await see(page, "1 block left");
  await page.keyboard.press("Control+z");
  await see(page, "2 blocks left");
  expect(await editorText(page)).toBe(original);
  // The marker's line goes in one edit. Two edits are undone together only if they were less than half a second apart.
  for (const key of ["F7", "Alt+1", "F7", "Shift+End", "Shift+ArrowRight", "Delete"]) await page.keyboard.press(key);
  await see(page, "2 markers left");
  expect(await resolved.isDisabled()).toBe(true);
  await button(page, "Undo").click();
  await button(page, "Accept both").click();
  await resolved.click();

  await see(region(page, "File"), "list.txt");
  await button(page, "Accept incoming").click();
  await page.keyboard.type("typed by hand\n");
  await resolved.click();
  await page.locator(".cm-content").press("x");
  await see(page, "1 of 2 files resolved");
  expect(await button(page, "Commit merge").isDisabled()).toBe(true);
  await page.keyboard.press("Backspace");
  await resolved.click();
  await button(page, "Commit merge").click();
  await see(page.getByRole("dialog"), "commit.gpgSign is off");
  await button(page.getByRole("dialog"), "Commit merge").click();
  await see(region(page, "Recently closed"), "Resolved by hand");
  repo.git("switch", "-q", "feature");
  expect(repo.read("a.md")).toBe(text("ours").replace("ours\r\n", "ours\r\ntheirs\r\n"));
  expect(repo.read("list.txt")).toBe("start\ntyped by hand\nplums grow in summer\nend\n");
  expect(await page.evaluate("localStorage.length")).toBe(0);
});

test("marking the last file moves the focus at once, so a slow frame cannot take it from the text", async () => {
  const page = await editorOf(conflictRepo(["false"]).repo, "branch=feature");
  await button(page, "Accept both").click();
  // From here on, the page gets no frame and no timer until the clock is moved.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await button(page, "Mark as resolved").click();
  expect.soft(await page.locator(":focus").allTextContents()).toEqual(["Commit merge"]);

  await page.locator(".cm-content").focus();
  await page.clock.runFor(1000);
  await page.keyboard.press("x");
  await page.clock.resume();
  await expect.poll(() => editorText(page), { timeout: 30_000 }).toContain("x");
  await see(page, "0 of 1 file resolved");
});

test("a lockfile is regenerated if that is ticked, and a failed check shows its output", async () => {
  const { repo } = conflictRepo(["false"], {
    checks: 'test = "echo the lockfile is wrong; ! grep -q regenerated Cargo.lock"',
    base: { "Cargo.lock": "base\n" },
    current: { "Cargo.lock": "ours\n" },
    incoming: { "Cargo.lock": "theirs\n" },
  });
  repo.write({ "bin/cargo": '#!/bin/sh\n[ "$1" != update ] || echo regenerated >> Cargo.lock\n' }, repo.sandbox);
  const page = await editorOf(repo, "branch=feature");
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  expect(await button(page, /Cargo\.lock/).count()).toBe(0);
  await page.getByRole("checkbox", { name: "Regenerate it with cargo" }).check();
  await button(page, "Commit merge").click();
  const dialog = page.getByRole("dialog");
  await see(dialog, "Regenerated first");
  await button(dialog, "Run the checks").click();
  await see(dialog, "The merge fails test");
  await see(region(dialog, "Output of test"), "the lockfile is wrong");
  await audit(page, "commit-failing");
  await button(dialog, "Commit it anyway").click();
  await see(page.getByRole("log"), "Committed the merge");
  expect(repo.git("show", "feature:Cargo.lock")).toBe("theirs\nregenerated");
});

test("hostile text stays text in every field", async () => {
  const attack = (field) => `<img src=x onerror=alert('${field}')><script>alert(1)<\\script>"'&amp;${"W".repeat(90)}`;
  const path = `${attack("path").slice(0, 60)}.html`;
  const target = "<b>main&amp;<img/src=x/onerror=alert(1)>";
  const check = `echo "$ATTACK"; ! grep -qs broken *.txt`;
  const repo = scratchRepo({ [path]: "base\n", "ambit.toml": `[checks]\n"<i>test" = '${check}'\n` });
  Object.assign(repo.env, { USER: attack("user"), ATTACK: attack("output"), FILE: path });
  repo.git("switch", "-qc", target);
  repo.git("config", "user.email", "a&b\"'@example.com");
  const conflicted = await repo.claim(attack("intent"), ["-s", "*.html"], { [path]: `${attack("current")}\n` });
  repo.commit({ [path]: `${attack("incoming")}\n` }, attack("subject"));
  expect((await repo.ambit("land", conflicted.id)).code).toBe(20);
  const stray = await repo.run(attack("stray"), ["-w", "a"], 'echo "$ATTACK"; echo "$ATTACK" > "x$FILE.js"').done;
  await repo.run(attack("asks"), ["-w", "b"], 'ambit ask "$ATTACK" || true').done;
  await repo.run(attack("escalates"), ["-w", "*.html", "--escalate"], "true").done;
  const failed = await repo.claim(attack("fails"), ["-w", "c.txt"], { "c.txt": "broken" });
  expect((await repo.ambit("land", failed.id)).code).toBe(22);

  await repo.run(attack("review"), ["-w", "d.txt", "--land", "review"], 'echo "r$ATTACK" > d.txt').done;
  const branch = "<b>topic&amp;<img/src=x/onerror=alert(2)>";
  repo.git("switch", "-qc", branch, "HEAD^");
  repo.commit({ [path]: "on the branch\n" });
  repo.git("switch", "-q", target);
  await repo.ambit("resolve", "--branch", branch, "--base", target, "--", "true");

  const { link: signIn, address } = await served(repo);
  const page = await open(signIn, /404/);
  await seeInert(page, attack("intent"), attack("user"), "*.html");
  await audit(page, "hostile-board");
  await link(page, /^Inbox/).click();
  await seeInert(page, attack("stray"), `+${attack("output")}`, `x${path}.js`, attack("escalates"), attack("intent"));
  await see(page.locator("blockquote"), attack("output"));
  await seeInert(page, attack("review"), `${branch} conflicts with ${target}`);
  await see(page.getByRole("table", { name: "Attempt 5 of 5" }), path);
  await audit(page, "hostile-checkpoints");
  await link(page, /^Review$/).click();
  await seeInert(page, attack("review"), `r${attack("output")}`);
  await page.goto(`${address}/tasks/${stray.task.id}`);
  await see(region(page, "Conversation"), attack("output"));
  await seeInert(page, target);
  await page.goto(`${address}/tasks/${failed.id}`);
  await see(region(page, "Evidence"), attack("output"));
  await seeInert(page, "<i>test");
  await audit(page, "hostile-task");
  await page.goto(`${address}/resolve/factory-conflicts?task=${encodeURIComponent("<b>x")}`);
  await seeInert(page, 'There is no task "<b>x"');

  await page.goto(`${address}/tasks/${conflicted.id}`);
  await link(page, "Open the editor").click();
  await seeInert(page, path, attack("subject"), attack("current"), attack("incoming"), `>>>>>>> ${target}`);
  await audit(page, "hostile-editor");
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  await button(page, "Commit merge").click();
  await seeInert(page, "a&b\"'@example.com", "goes through the queue");
  await button(page.getByRole("dialog"), "Commit merge").click();
  await until(async () => (await repo.task(conflicted.id)).phase === "landed");
  expect(repo.read(path)).toBe(`${attack("current")}\n${attack("incoming")}\n`);
});
