import { expect, onTestFinished, test } from "vitest";
import { served } from "../../server/served.js";
import { scratchRepo, until } from "../../support/repo.js";
import { startGithub } from "../forge/github.js";
import { forgeProject } from "../forge/project.js";
import { audit, button, see, useBrowser } from "./browser.js";

const open = useBrowser();
const openInbox = async (repo, expected?: RegExp) =>
  open((await served(repo)).link.replace("/?", "/checkpoints?"), expected);
const openReview = (page) => page.getByRole("link", { name: "Review", exact: true }).click();

/** The page says that there is a newer version, and takes the answer only once that has been opened. */
async function answerNewer(page, answer: string, line: string) {
  await see(page, "has changed since you opened it");
  expect(await button(page, answer).isDisabled()).toBe(true);
  expect(await page.getByText(line).count()).toBe(0);
  await button(page, "Open the new version").click();
  await see(page, line);
  await button(page, answer).click();
}

test.each([
  ["Land", ["-w", "a.txt", "--land", "review"]],
  ["Allow", ["-w", "other.txt"]],
])("a newer proposal must be opened before %s is offered", async (answer, flags) => {
  const repo = scratchRepo();
  const { id, workspace } = await repo.claim("Edit", flags, { "a.txt": "first\n" });
  await repo.ambit("propose", id);
  const page = await openInbox(repo);
  if (answer === "Land") await openReview(page);
  await see(page, "+first");
  repo.write({ "a.txt": "first\nsecond\n" }, workspace);
  await repo.ambit("propose", id);
  await see(page, "has changed since you opened it");
  await audit(page, "newer");
  await answerNewer(page, answer, "+second");
  await until(() => repo.git("ls-files").includes("a.txt"));
});

test("a fork's newer commit is cleared only after it has been shown, on the page and by the command", async () => {
  const github = await startGithub();
  onTestFinished(() => github.stop());
  const { repo, hosted, push, headUrl } = await forgeProject(github, ["false"], { fork: true });
  const number = String(await hosted.openPull("feature", { fork: true }));
  const { card } = await repo.ambit("resolve", "--pr", number);
  await repo.ambit("cards", "show", card.id);
  const page = await openInbox(repo);
  await see(page, "+apples are red");

  const head = push("feature", { "later.sh": "echo later\n" }, { url: headUrl });
  await until(async () => (await repo.ambit("resolve", "--pr", number)).card.version === head);
  expect((await repo.ambit("cards", "clear", card.id)).error.code).toBe("head_moved");
  await answerNewer(page, "Clear fork", "+echo later");
  await see(page.getByRole("log"), `Cleared commit ${head.slice(0, 8)}`);
});

test("Land is not offered while the diff is loading, or has failed to load", async () => {
  const repo = scratchRepo();
  const page = await openInbox(repo, /Failed to load resource/);
  const request = new Promise<{ abort(): Promise<void> }>((resolve) =>
    page.route("**/changes?*", resolve, { times: 1 }),
  );
  await see(page, "Nothing waits for you");
  await repo.run("Edit", ["-w", "a.txt", "--land", "review"], "echo first > a.txt").done;
  await openReview(page);
  const pending = await request;
  expect(await button(page, "Land").isDisabled()).toBe(true);
  await pending.abort();
  await see(page, "The server is not responding");
  expect(await button(page, "Land").isDisabled()).toBe(true);
  await button(page, "Try again").click();
  await see(page, "+first");
  expect(await button(page, "Land").isEnabled()).toBe(true);
});
