import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { conflictRepo, sides } from "../../support/conflict.js";
import { until } from "../../support/repo.js";
import { audit, button, editorText, link, region, see, useBrowser } from "./browser.js";

const open = useBrowser();
const editorOf = async (repo, query: string, expected?: RegExp) =>
  open((await served(repo)).link.replace("/?", `/resolve/factory-conflicts?${query}&`), expected);

async function commit(page) {
  await button(page, "Mark as resolved").click();
  await button(page, "Commit merge").click();
  await button(page.getByRole("dialog"), "Commit merge").click();
}

async function write(page, text: string) {
  await page.locator(".cm-content").press("Control+a");
  await page.keyboard.insertText(text);
}

test("a task's resolution that fails its check shows the failure, and the same text is edited again", async () => {
  const { repo } = conflictRepo(["false"], { checks: `test = '! grep rotten list.txt'` });
  const { id } = await repo.claim("Add pears", ["-w", "list.txt"], { "list.txt": "start\npears\nend\n" });
  repo.commit({ "list.txt": sides.current });
  await repo.ambit("land", id);
  const page = await editorOf(repo, `task=${id}`);
  await write(page, "rotten pears\n");
  await commit(page);
  await see(region(page, "Output of test"), "rotten pears");
  await audit(page, "editor-failed");
  await button(page, "Edit it again").click();
  expect(await editorText(page)).toBe("rotten pears\n");
  await write(page, "ripe pears\n");
  await commit(page);
  await see(page.locator(".toast.green"), "Landed");
  expect(repo.read("list.txt")).toBe("ripe pears\n");
});

test("Enter and Tab give the file's own indentation, and Escape lets Tab leave the text", async () => {
  const files = (word) => ({
    Makefile: `all:\n\techo ${word}\n`,
    "a.go": `func a() {\n\t${word}()\n}\n`,
    "b.py": `def b():\n    ${word}()\n`,
  });
  const { repo } = conflictRepo(["false"], { base: files("base"), current: files("ours"), incoming: files("theirs") });
  const page = await editorOf(repo, "branch=feature");
  for (const unit of ["\t", "\t", "    "]) {
    await button(page, "Accept current").click();
    for (const key of ["End", "Enter", "x", "Enter", "Tab", "y"]) await page.keyboard.press(key);
    expect(await editorText(page)).toContain(`\n${unit}x\n${unit}${unit}y\n`);
    await button(page, "Mark as resolved").click();
  }
  await see(region(page, "File"), "list.txt");
  for (const key of ["Escape", "Shift+Tab"]) await page.keyboard.press(key);
  expect(await page.locator(".cm-content:focus").count()).toBe(0);
});

test("typed work stays in reach when the base gains other conflicts, and a binary one is settled by a side", async () => {
  const { repo } = conflictRepo(["false"], { current: { "logo.png": "\0ours", docs: "a file\n" } });
  const page = await editorOf(repo, "branch=feature");
  await write(page, "half done\n");
  repo.commit({ "logo.png": "\0theirs", "docs/a.txt": "" });
  await page.reload();
  await see(page, "cannot be resolved in the editor");
  await page.getByText("Your text of list.txt").click();
  await see(page, "half done");
  await audit(page, "editor-kept");

  repo.sh("git rm -qr docs; git commit -qm 'No folder'");
  await page.reload();
  await see(page, "0 of 2 files resolved");
  await page.getByLabel("Keep the version from main").check();
  await audit(page, "editor-binary");
  await commit(page);
  await see(page.getByRole("log"), "Committed the merge");
  expect(["list.txt", "logo.png"].map((path) => repo.git("show", `feature:${path}`))).toEqual([
    "half done",
    "\0theirs",
  ]);
});

test("with no checks nothing is said to have passed, and a commit whose reply is lost is found out", async () => {
  const { repo, head } = conflictRepo(["false"], { checks: "" });
  const page = await editorOf(repo, "branch=feature", /ERR_/);
  await button(page, "Accept both").click();
  await button(page, "Mark as resolved").click();
  await button(page, "Commit merge").click();
  await button(page, "Run the checks").click();
  await see(page.locator("dialog .notice.amber"), "It was not checked");
  await page.route("**/resolve", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page.getByRole("dialog"), "Commit merge").click();
  await see(page.getByRole("log"), `Committed the merge`);
  await see(region(page, "Recently closed"), "Resolved by hand");
  expect(await page.getByText(/passed/).count()).toBe(0);
  expect(repo.tip("feature^1")).toBe(head);
});

test("in Markdown a block's middle marker is refused, and a typed heading's underline is committed", async () => {
  const { repo } = conflictRepo(["false"], {
    base: { "a.md": "top\nbase\n" },
    current: { "a.md": "top\nHeading\n=======\nours\n" },
    incoming: { "a.md": "top\ntheirs\n" },
  });
  const page = await editorOf(repo, "branch=feature");
  await write(page, "top\n=======\ntheirs\n");
  await see(page, "1 marker left");
  await write(page, "top\ntheirs\n");
  await button(page, "Mark as resolved").click();
  await see(region(page, "File"), "list.txt");
  await write(page, "Fruit\n=======\n\nstart\nend\n");
  await commit(page);
  await see(page.getByRole("log"), "Committed the merge");
  expect(repo.git("show", "feature:list.txt")).toContain("Fruit\n=======\n");
});

test("after a restart of the server, the board and the inbox lead back to a branch's draft", async () => {
  const { repo } = conflictRepo(["false"]);
  const first = await served(repo);
  const page = await open(first.link.replace("/?", "/resolve/factory-conflicts?branch=feature&"), /ERR_/);
  await write(page, "half done\n");
  first.running.child.kill();
  await first.running.done;
  const second = repo.start(["serve", "--port", new URL(first.address).port], { json: false });
  await until(() => second.stdout.includes("Ctrl-C"));
  await page.goto(first.address);
  await see(region(page, "Merges that you have begun"), "feature conflicts with main");
  await link(page, /^Inbox/).click();
  await audit(page, "drafts-listed");
  await link(page, "Continue").click();
  await see(page.locator(".cm-content"), "half done");
});
