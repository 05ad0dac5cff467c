import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { conflictRepo, keepBoth } from "../../support/conflict.js";
import { scratchRepo, until } from "../../support/repo.js";
import { audit, button, link, loaded, region, see, useBrowser } from "./browser.js";

const open = useBrowser();

async function inbox(repo) {
  const page = await open((await served(repo)).link.replace("/?", "/checkpoints?"));
  return {
    page,
    cardOf: (id: string) => page.getByRole("article", { name: id }),
    reaches: (id: string, phase: string) =>
      until(async () => (await repo.task(id)).phase === phase, `${id} to be ${phase}`),
  };
}

test("violations are allowed, trimmed and released, and a review leads to its page", async () => {
  const repo = scratchRepo();
  const { page, cardOf, reaches } = await inbox(repo);
  await see(page, "Nothing waits for you");
  for (const [action, phase] of [
    ["Allow", "landed"],
    ["Trim", "landed"],
    ["Release", "released"],
  ]) {
    const { card } = await repo.run(action, ["-w", `${action}.in`], `touch ${action}.in; echo stray > ${action}.out`)
      .done;
    await see(cardOf(card.id), "+stray");
    await button(cardOf(card.id), action).click();
    await reaches(card.task, phase);
    await cardOf(card.id).waitFor({ state: "detached" });
  }
  const { task } = await repo.run("Review me", ["-w", "read.me", "--land", "review"], "echo careful > read.me").done;
  expect(await link(cardOf(task.id), "Review").getAttribute("href")).toBe(`/review/${task.id}`);
  expect(repo.git("ls-files").split("\n")).toEqual(["Allow.in", "Allow.out", "README.md", "Trim.in"]);
});

test("an escalation shows both intents and is answered, as is an agent's question", async () => {
  const repo = scratchRepo();
  const holder = await repo.claim("Tidy all the source", ["-w", "src/**"]);
  const escalate = async (name) =>
    (await repo.run(`Add ${name}`, ["-w", `src/${name}.ts`, "--escalate"], `mkdir -p src; touch src/${name}.ts`).done)
      .card;
  const [first, second] = [await escalate("tax"), await escalate("fees")];
  const { page, cardOf, reaches } = await inbox(repo);
  await see(cardOf(first.id), "Tidy all the source");
  await see(cardOf(first.id), "Add tax");
  await audit(page, "escalation");
  await button(cardOf(first.id), "Start").click();
  await see(page.getByRole("log"), "is still not granted");
  await button(cardOf(first.id), "Narrow “Tidy all the source”").click();
  await see(page.getByRole("log"), "gave up src/tax.ts");
  await button(cardOf(first.id), "Narrow “Tidy all the source”").waitFor({ state: "detached" });
  await see(cardOf(first.id), "no longer are");
  expect(await cardOf(first.id).getByText("Tidy all the source").count()).toBe(0);
  await button(cardOf(first.id), "Start").click();
  await reaches(first.task, "landed");
  await cardOf(first.id).waitFor({ state: "detached" });
  await button(cardOf(second.id), "Wait in line").click();
  await cardOf(second.id).waitFor({ state: "detached" });
  await reaches(second.task, "waiting");

  const third = await escalate("rates");
  await button(cardOf(third.id), "Release “Add rates”").waitFor();
  const release = button(cardOf(third.id), "Release “Tidy all the source”");
  await release.click();
  await audit(page, "confirm");
  await button(page.getByRole("dialog"), "Cancel").click();
  await release.click();
  expect((await repo.task(holder.id)).phase).toBe("working");
  await button(page.getByRole("dialog"), "Release it").click();
  await reaches(second.task, "landed");

  const script = `if [ -e answer ]; then cat > answer; else touch answer; ambit ask "Tabs or spaces?" || true; fi`;
  const { card } = await repo.run("Format", ["-w", "answer"], script).done;
  await see(cardOf(card.id), "Tabs or spaces?");
  expect(await button(cardOf(card.id), "Answer").isDisabled()).toBe(true);
  await cardOf(card.id).getByRole("textbox").fill("Spaces, two of them");
  await page.reload();
  await button(cardOf(card.id), "Answer").click();
  await reaches(card.task, "landed");
  expect(repo.read("answer")).toContain("Spaces, two of them");
});

test("a blocked card goes back to the backlog, and its unchecked merge is then accepted", async () => {
  const { repo, head, resolve, prompt } = conflictRepo([...Array(5).fill("echo I see no fruit"), keepBoth], {
    checks: "",
  });
  const { card } = await resolve();
  const { page, cardOf } = await inbox(repo);
  const ledger = cardOf(card.id).getByRole("table", { name: "Attempt 5 of 5" });
  await ledger.waitFor();
  expect(await ledger.getByRole("row").filter({ hasText: "markers left" }).count()).toBe(5);
  await ledger.getByText("Output of attempt 2").click();
  await see(region(page, "Why attempt 2 failed"), "list.txt");
  await see(region(page, "The resolver's log of attempt 2"), "I see no fruit");
  await audit(page, "attempts");
  const shown = await repo.start(["cards", "show", card.id], { json: false }).done;
  expect(shown.stdout).toMatch(/Attempt 2\n.*list.txt.*The resolver's log: \S+r1a2.log/s);
  await cardOf(card.id).getByRole("textbox").fill("Keep both fruits");
  await button(cardOf(card.id), "Back to backlog").click();
  await see(region(page, "With the resolver"), "Only queued: no worker is running");

  await see(cardOf(card.id), "An earlier hint: Keep both fruits");
  await button(cardOf(card.id), "Resolve it now").click();
  await see(cardOf(card.id), "+apples are red");
  expect(prompt(6)).toContain("Keep both fruits");
  await audit(page, "unchecked");
  await button(cardOf(card.id), "Accept unchecked").click();
  await region(page, "Recently closed").getByRole("table", { name: "Resolved on attempt 1" }).waitFor();
  expect(repo.tip("feature^")).toBe(head);
});

test("a denied check is tried again, and a conflict's card is closed", async () => {
  const { repo, resolve } = conflictRepo(["true"], { config: '[permissions]\ndeny = ["true"]' });
  const denied = (await repo.run("Add a", ["-w", "a"], "touch a").done).card;
  const conflict = (await resolve()).card;
  const { page, cardOf, reaches } = await inbox(repo);
  await cardOf(conflict.id).waitFor();
  await loaded(page);
  await button(cardOf(conflict.id), "Close").click();
  await see(region(page, "Recently closed"), "Closed: by a person");
  repo.commit({ "ambit.toml": '[checks]\ntest = "true"\n' });
  await button(cardOf(denied.id), "Try again").click();
  await reaches(denied.task, "landed");
  await link(page, /^Inbox$/).waitFor();
});
