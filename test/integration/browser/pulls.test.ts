import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { resolutionOf, served, signWithSsh } from "../../server/served.js";
import { startGitea } from "../forge/gitea.js";
import { startGithub } from "../forge/github.js";
import { forgeProject } from "../forge/project.js";
import { audit, button, editorText, link, loaded, region, see, seeInert, useBrowser } from "./browser.js";

const open = useBrowser();
let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea.stop());

const version = (word: string, cents: number) => ({
  "src/price.ts": `export function price(count: number): number {\n  // The ${word} rate.\n  return count * ${cents};\n}\n`,
  "tools/report.py": `def heading():\r\n    return "${word}"\r\n`,
  "Cargo.lock": `${word}\n`,
});

test("three files of a pull request are resolved, the head moves midway, and the merge is pushed signed", async () => {
  const { repo, hosted, push, tipAt, cards } = await forgeProject(gitea, ["false"], {
    checks: 'test = "echo looked at the rates; grep -q 120 src/price.ts || ! grep -q bulk tools/report.py"',
    base: version("usual", 100),
    current: version("bulk", 80),
    incoming: version("winter", 120),
  });
  const title = "Add a bulk rate <img src=x onerror=alert(1)>";
  const number = await hosted.openPull("feature", { title });
  push("typo", { "other.txt": "mended\n" }, { from: "main" });
  await hosted.openPull("typo", { title: "Mend a typo" });
  const key = signWithSsh(repo);
  const server = await served(repo);
  const page = await open(server.link, /409/);

  await link(page, "Inbox").click();
  await button(region(page, "Waiting for you"), "Resolve conflicts").waitFor();
  await link(page, "Pull requests").click();
  const row = page.getByRole("article", { name: `Pull request ${number}` });
  await see(row, title);
  await see(row, "4 conflicts");
  await audit(page, "pulls");
  await button(row, "Resolve conflicts").click();
  await see(row, "Only queued");
  const [card] = await cards();
  expect((await server.post("/v1/factory/checkpoints/conflicts", { repo: hosted.name, number })).card.id).toBe(card.id);
  await link(row, "Open the editor").click();
  await page.waitForURL(
    `${server.address}/resolve/factory-conflicts?repo=${encodeURIComponent(hosted.name)}&pr=${number}`,
  );

  const resolve = async (path, pick) => {
    await see(region(page, "File").getByRole("heading"), path);
    expect(await button(page, "Mark as resolved").isDisabled()).toBe(true);
    await button(page, `Accept ${pick}`).click();
    await button(page, "Mark as resolved").click();
  };
  await see(page, "The copy from main is used");
  await resolve("list.txt", "both");
  await page.locator(".tok-keyword").first().waitFor();
  await audit(page, "editor-pull");
  await resolve("src/price.ts", "incoming");
  await page.reload();
  await see(page, "2 of 3 files resolved");
  await resolve("tools/report.py", "current");

  const moved = push("feature", { "list.txt": "start\napples are green\nend\n" });
  const dialog = page.getByRole("dialog");
  await button(page, "Commit merge").click();
  await button(dialog, "Commit merge").click();
  await see(dialog, "feature has moved");
  expect(tipAt("feature")).toBe(moved);
  await button(dialog, "Load the conflicts again").click();
  await see(page, "2 of 3 files resolved");
  await see(page, "draft was not applied");
  expect(await editorText(page)).toContain("<<<<<<< feature\napples are green\n");
  await resolve("list.txt", "both");

  await button(page, "Commit merge").click();
  await see(dialog, "Test <test@example.com>");
  await see(dialog, `SSH, with ${key}`);
  await button(dialog, "Run the checks").click();
  await dialog.getByText("passed", { exact: true }).waitFor();
  await see(region(dialog, "Output of test"), "looked at the rates");
  await audit(page, "commit");

  repo.git("config", "user.signingKey", `${key}.missing`);
  await button(dialog, "Commit merge").click();
  await see(dialog.getByRole("alert"), /sign/);
  expect([tipAt("feature"), (await cards()).map(({ id }) => id)]).toEqual([moved, [card.id]]);
  repo.git("config", "user.signingKey", key);
  await button(dialog, "Commit merge").click();
  await see(page.getByRole("log"), "Committed the merge");
  await see(row, "no conflict");

  const merge = tipAt("feature");
  repo.git("verify-commit", merge);
  expect(repo.git("log", "-1", "--format=%P %G? %ce", merge)).toBe(`${moved} ${tipAt("main")} G test@example.com`);
  repo.git("checkout", "-q", merge);
  expect(["list.txt", "src/price.ts", "tools/report.py", "Cargo.lock"].map((path) => repo.read(path))).toEqual([
    "start\napples are green\nplums grow in summer\nend\n",
    version("winter", 120)["src/price.ts"],
    version("bulk", 80)["tools/report.py"],
    "winter\n",
  ]);
  expect([await cards(), await hosted.labels(number)]).toEqual([[], []]);
});

test("a fork is cleared after its code is shown, and is never edited", async () => {
  const { repo, hosted, head, main, cards } = await forgeProject(gitea, ["false"], { fork: true });
  const number = await hosted.openPull("feature", { fork: true, title: "Add apples" });
  const { link: signIn, post } = await served(repo);
  const page = await open(signIn.replace("/?", "/checkpoints?"));
  await button(page, "Resolve conflicts").click();
  await see(region(page, "Waiting for you"), "+apples are red");
  await audit(page, "fork");
  const [{ id }] = await cards();
  expect((await post(`/v1/cards/${id}/answer`, { action: "clear", head: main })).error.code).toBe("head_moved");
  await button(page, "Clear fork").click();
  await region(page, "With the resolver").waitFor();
  await loaded(page);
  await link(region(page, "With the resolver"), "Open the editor").click();
  await see(page, "comes from a fork");
  await see(page, `refs/pull/${number}/head`);
  await audit(page, "unsupported");
  const refused = await post(`/v1/pulls/${hosted.name}/${number}/resolve`, { head, base: main, files: [] });
  expect(refused).toMatchObject({ status: 422, error: { code: "unsupported" } });
});

test("a pull request's title, author, branch and paths stay text", async () => {
  // Gitea allows no markup in a login.
  const github = await startGithub();
  onTestFinished(() => github.stop());
  const [title, author, branch, path] = ["title", "author", "branch", "path"].map(
    (field) => `<b>${field}&amp;<img/src=x/onerror=alert(1)>`,
  );
  const { repo, hosted, push } = await forgeProject(github, ["false"]);
  push(branch, { [path]: "current\n" }, { from: "main" });
  push("main", { [path]: "incoming\n" });
  hosted.openPull(branch, { title, author });
  const page = await open((await served(repo)).link.replace("/?", "/pulls?"));
  await seeInert(page, title, author, branch, path);
  await button(page, "Resolve conflicts").click();
  await see(page, "Only queued");
  await link(page, /^Inbox/).click();
  await see(region(page, "With the resolver"), title);
  await seeInert(page, title);
  await link(region(page, "With the resolver"), "Open the editor").click();
  await seeInert(page, path, `<<<<<<< ${branch}`);
  await audit(page, "hostile-pull");
});

test("the API pushes nothing after the base moved or to a protected branch, and signs with GPG too", async () => {
  const { repo, hosted, head, push, tipAt } = await forgeProject(gitea);
  const route = `/v1/pulls/${hosted.name}/${await hosted.openPull("feature")}`;
  const { get, post } = await served(repo);
  expect((await get("/v1/pulls/other/repo/1/conflicts")).status).toBe(404);
  expect((await get(`/v1/pulls/${hosted.name}/99/conflicts`)).status).toBe(404);
  const resolution = async () => resolutionOf(await get(`${route}/conflicts`));
  const stale = await resolution();
  push("main", { "other.txt": "later\n" });
  expect(await post(`${route}/resolve`, stale)).toMatchObject({ status: 409, error: { code: "base_moved" } });
  await hosted.protect("feature");
  expect((await post(`${route}/resolve`, await resolution())).error.code).toBe("cannot-push");
  expect(tipAt("feature")).toBe(head);
  await hosted.unprotect("feature");

  repo.sh(
    "gpg --batch --passphrase '' --quick-generate-key test@example.com ed25519; git config commit.gpgSign true; git config user.signingKey test@example.com",
  );
  onTestFinished(() => void repo.sh("gpgconf --kill all"));
  expect((await post(`${route}/resolve`, await resolution())).commit).toBe(tipAt("feature"));
  repo.git("verify-commit", tipAt("feature"));
});
