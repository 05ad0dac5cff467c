import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { conflictRepo, sides } from "../../support/conflict.js";
import { audit, button, editorText, link, region, see, useBrowser } from "./browser.js";

const open = useBrowser();

async function editing(expected?: RegExp) {
  const { repo, head } = conflictRepo(["false"]);
  const server = await served(repo);
  const page = await open(server.link.replace("/?", "/resolve/factory-conflicts?branch=feature&"), expected);
  await see(page, "1 block left");
  return { repo, head, page, server };
}

async function write(page, words: string) {
  await page.locator(".cm-content").press("Control+Home");
  await page.keyboard.insertText(`${words}\n`);
}

async function reload(page) {
  await page.reload();
  await page.locator(".cm-line").first().waitFor();
}

const drafts = (page) => page.evaluate("Object.values(localStorage).map((value) => JSON.parse(value).text)");

test("two tabs keep their own work, and each is told of the other's", async () => {
  const { repo, page } = await editing();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await write(other, "from the second");
  await write(page, "from the first");
  for (const [tab, own, theirs] of [
    [other, "from the second", "from the first"],
    [page, "from the first", "from the second"],
  ]) {
    await see(tab, "Another tab has other work");
    await reload(tab);
    expect(await editorText(tab)).toMatch(new RegExp(`^${own}\nstart`));
    await tab.getByText("What it has").click();
    await see(region(tab, "What it has"), theirs);
  }
  await other.close();
  await audit(page, "editor-other-draft");

  await button(page, "Use it here").click();
  expect(await editorText(page)).toMatch(/^from the second\nstart/);
  await button(page, "Undo").click();
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  await button(page, "Commit merge").click();
  await see(page.getByRole("dialog"), "discards the other drafts of list.txt");
  await button(page.getByRole("dialog"), "Commit merge").click();
  await see(page.getByRole("log"), "Committed the merge");
  expect(repo.git("show", "feature:list.txt")).toMatch(/^from the first\n/);
  expect(await drafts(page)).toEqual([]);
});

test("work on an earlier merge stays until it is discarded", async () => {
  const { repo, page } = await editing();
  await write(page, "an hour of work");
  repo.commit({ "list.txt": "start\npears\nend\n" });
  await reload(page);
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  await reload(page);
  await page.getByText("What you had").click();
  await see(region(page, "What you had"), "an hour of work");
  expect(await button(page, "Use it here").count()).toBe(0);

  await button(page, "Discard it").click();
  await page.getByText("draft was not applied").waitFor({ state: "detached" });
  expect(await drafts(page)).toEqual(["start\napples are red\npears\nend\n"]);
});

test("work is kept when the base changes the file away from its conflict", async () => {
  const { repo, page } = await editing(/409/);
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  repo.commit({ "list.txt": `${sides.incoming}added later\n` });
  await button(page, "Commit merge").click();
  await button(page.getByRole("dialog"), "Commit merge").click();
  await button(page, "Load the conflicts again").click();
  await see(page, "added later");
  await see(page, "1 of 1 file resolved");
  await button(page, "Commit merge").click();
  await button(page.getByRole("dialog"), "Commit merge").click();
  await see(page.getByRole("log"), "Committed the merge");
  expect(repo.git("show", "feature:list.txt")).toBe("start\napples are red\nplums grow in summer\nend\nadded later");
});

test("a draft belongs to one repository and base, however the address names them", async () => {
  const { repo, page, server } = await editing(/401|ERR_/);
  await write(page, "for main");
  const startsWith = async (query: string) => {
    await page.goto(`${server.address}/resolve/factory-conflicts?${query}`);
    await see(page, "1 block left");
    expect(await page.locator(".other-drafts, .pane .notice").count()).toBe(0);
    return (await editorText(page)).split("\n")[0];
  };
  repo.git("branch", "release");
  expect(await startsWith("branch=feature&base=release")).toBe("start");
  expect(await startsWith("branch=feature&base=main")).toBe("for main");

  server.running.child.kill();
  await server.running.done;
  const env = { AMBIT_TOKEN: server.token };
  const next = conflictRepo(["false"]).repo.start(["serve", "--port", new URL(server.address).port], { env });
  await expect.poll(() => next.stdout, { timeout: 60_000 }).toContain("token=");
  expect(await startsWith(`branch=feature&token=${server.token}`)).toBe("start");
});

test("work that the browser has no room for outlasts a change of page, and leaving asks first", async () => {
  const { page } = await editing(/A dialog opened/);
  await write(page, "saved");
  await page.evaluate(`for (let size = 2 ** 22, n = 0; size >= 1; n++)
    try { localStorage.setItem("filler" + n, "x".repeat(size)); } catch { size /= 2; }`);
  await write(page, "not saved ".repeat(9));
  await see(page, "no room to keep this work");
  await link(page, "Board").click();
  await see(page, "No tasks yet");
  await page.goBack();
  await see(page, "no room to keep this work");
  expect(await editorText(page)).toMatch(/^not saved .*\nsaved\n/);

  const asked = page.waitForEvent("dialog");
  await page.evaluate("setTimeout(() => location.reload())");
  expect((await asked).type()).toBe("beforeunload");

  await page.evaluate(`localStorage.removeItem("filler0")`);
  await write(page, "room again");
  await reload(page);
  expect(await editorText(page)).toMatch(/^room again\nnot saved /);
});

test("a draft expires after 30 days, and one that cannot be read is dropped", async () => {
  const { page } = await editing();
  await write(page, "old");
  await page.evaluate(`localStorage.setItem("ambit:draft:torn", "{")`);
  for (const [days, left] of [
    [29, 1],
    [31, 0],
  ]) {
    await page.clock.setFixedTime(Date.now() + days * 86_400_000);
    await reload(page);
    expect(await drafts(page)).toHaveLength(left);
  }
});

test("a commit's result is shown, whatever is pressed while it is made", async () => {
  const { repo, head, page } = await editing(/409/);
  repo.write({ signer: '#!/bin/sh\ntouch "$CUES/signing"; await-cue refuse; rm "$CUES/refuse"; exit 1\n' }, repo.cues);
  repo.sh(`git config commit.gpgSign true && git config gpg.program "$CUES/signer"`);
  await link(page, "Board").click();
  await page.goBack();
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  await button(page, "Commit merge").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Commit merge").click();
  await repo.awaitCue("signing");
  expect(await button(dialog, "Cancel").isDisabled()).toBe(true);
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
  // The browser closes the dialog at the second Escape, and the page opens it again a frame later.
  await dialog.waitFor();
  repo.cue("refuse");
  await see(dialog.getByRole("alert"), /sign/);

  await button(dialog, "Commit merge").click();
  await page.goForward();
  await see(page, "No tasks yet");
  repo.cue("refuse");
  await see(page.getByRole("log"), /sign/);
  expect([repo.tip("feature"), await drafts(page)]).toEqual([head, [expect.stringContaining("plums")]]);
});
