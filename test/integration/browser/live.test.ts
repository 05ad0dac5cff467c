import { expect, onTestFinished, test } from "vitest";
import { served } from "../../server/served.js";
import { keepBoth } from "../../support/conflict.js";
import { commandOf, scratchRepo, until } from "../../support/repo.js";
import { startGithub } from "../forge/github.js";
import { forgeProject } from "../forge/project.js";
import { audit, button, link, region, see, useBrowser } from "./browser.js";

const open = useBrowser();
const inInbox = (signIn: string) => signIn.replace("/?", "/checkpoints?");

test("a page says when its server is suspended or gone, and catches up with the next one. A waiter still waits", async () => {
  const repo = scratchRepo();
  const holder = await repo.claim("Hold it", ["-w", "a"]);
  const { card } = await repo.run("Wait for it", ["-w", "a", "--escalate"], "touch a").done;
  const { address, link: signIn, running } = await served(repo);
  const page = await open(address, /401|ERR_/);
  await see(page, "Open the link that Ambit printed");
  await audit(page, "signed-out");
  await page.goto(signIn);
  await button(page, /^Escalation/).click();
  await button(page, "Wait in line").click();
  await see(region(page, "Waiting"), "Wait for it");

  const cutOff = page.getByText("cut off from the server");
  running.child.kill("SIGSTOP");
  await cutOff.waitFor();
  await audit(page, "cut-off");
  running.child.kill("SIGCONT");
  await cutOff.waitFor({ state: "detached" });

  running.child.kill("SIGINT");
  await running.done;
  await cutOff.waitFor();
  await repo.claim("Claimed meanwhile", ["-w", "b"]);
  expect((await repo.task(card.task)).phase).toBe("waiting");
  repo.start(["serve", "--port", new URL(address).port], { json: false });
  await see(region(page, "Working"), "Claimed meanwhile");
  await cutOff.waitFor({ state: "detached" });
  await repo.ambit("release", holder.id);
  await see(region(page, "Done"), "Wait for it");
  expect((await repo.task(card.task)).phase).toBe("landed");
});

test("an action whose reply is lost is done once and shows its outcome, and one that never arrived says so", async () => {
  const repo = scratchRepo({ "ambit.toml": '[agents.mine]\ncommand = "touch a b"\n' });
  const page = await open((await served(repo)).link.replace("/?", "/new?"), /ERR_|404/);
  await page.getByLabel("What should be done?").fill("Only once");
  await page.getByLabel("Scope").fill("a");
  await page.route("**/v1/tasks", (route) => route.abort(), { times: 1 });
  await button(page, "Start").click();
  await see(page.getByRole("alert"), "nothing was done");
  expect((await repo.ambit("status")).tasks).toEqual([]);

  await page.route("**/v1/tasks", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Start").click();
  await see(page.getByRole("log"), "Started only-once");
  await see(page, "Scope violation");
  expect((await repo.ambit("status")).tasks).toHaveLength(1);
});

test("a forge that stops answering is named, and a card closes with its pull request", async () => {
  const github = await startGithub();
  onTestFinished(() => github.stop());
  const { repo, hosted, cards } = await forgeProject(github, ["false"]);
  const number = await hosted.openPull("feature");
  let endSilence: () => void;
  const silence = new Promise<void>((resolve) => {
    endSilence = resolve;
  });
  github.interfere = () => silence.then(() => ({ status: 502, body: { message: "Bad Gateway" } }));
  const page = await open(inInbox((await served(repo)).link), /50\d/);
  await see(page, "Looking at the pull requests");
  endSilence();
  await see(page.getByRole("alert"), "may be missing here");
  expect(await page.getByText("Nothing waits for you").count()).toBe(0);
  await audit(page, "forge-down");

  github.interfere = undefined;
  await button(page, "Try again").click();
  await button(page, "Resolve conflicts").click();
  await see(region(page, "With the resolver"), "Only queued: no worker is running");
  await hosted.close(number);
  await link(page, "Pull requests").click();
  await until(async () => (await cards()).length === 0);
  await link(page, "Inbox").click();
  await see(region(page, "Recently closed"), `#${number} was closed`);
  await see(page, "Nothing waits for you");
});

test("a fork's diff is its own in any clone, and once resolved it waits for its author", async () => {
  const github = await startGithub();
  onTestFinished(() => github.stop());
  const { repo, hosted, head, cards } = await forgeProject(github, [keepBoth], { fork: true });
  const number = await hosted.openPull("feature", { fork: true });
  const { card } = await repo.ambit("resolve", "--pr", String(number));
  repo.git("checkout", "-q", "-b", "their-fork", head);
  expect(repo.sh(commandOf(card.actions, "look"))).toContain("+apples are red");
  const { link: signIn, post } = await served(repo);
  const page = await open(inInbox(signIn));
  await see(page, "+apples are red");
  repo.git("checkout", "-q", "main");

  await button(page, "Clear fork").click();
  await button(page, "Resolve it now").click();
  await region(page, "Recently closed").waitFor();
  await see(page, "Nothing waits for you");
  await link(page, "Pull requests").click();
  await see(page, "waits for its author");
  await see(page.getByRole("article"), `ambit/${card.id}/a1`);
  await audit(page, "pulls-offered");
  const again = await post("/v1/factory/checkpoints/conflicts", { repo: hosted.name, number });
  expect([again.message, await cards()]).toEqual([expect.stringContaining("waits for its author"), []]);
});
