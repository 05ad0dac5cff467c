import { expect, test } from "vitest";
import { served } from "../../server/served.js";
import { scratchRepo } from "../../support/repo.js";
import { audit, button, link, region, see, seeInert, useBrowser } from "./browser.js";

const open = useBrowser();
const reviewOf = async (repo, id: string, expected?: RegExp) =>
  open((await served(repo)).link.replace("/?", `/review/${id}?`), expected);
const press = async (page, ...keys: string[]) => {
  for (const key of keys) await page.keyboard.press(key);
};

const filler = Array.from({ length: 40 }, (_, n) => `const rate${n} = ${n};\n`).join("");
const cart = (sum: string, top = "") =>
  `${top}${filler}\nexport function total(items: Item[]): number {\n  // In cents.\n  return ${sum};\n}\n`;

/** A task that waits for review, and whose agent runs the script of its turn. */
async function proposed(files, turns: string[], checks = 'test = "true"') {
  const repo = scratchRepo({
    ...files,
    "ambit.toml": `[checks]\n${checks}\n[agents.mine]\ncommand = "sh $CUES/agent"\n`,
  });
  const cases = turns.map((script, index) => `${index + 1}) ${script} ;;`).join("\n");
  const agent = `echo >> "$CUES/turns"; n=$(($(wc -l < "$CUES/turns")))\ncat > "$CUES/prompt$n"\ncase $n in\n${cases}\nesac\n`;
  repo.write(
    { agent, first: cart("sum(items) + tax(items)"), second: cart("sum(items) + vat(items)", "// Top\n") },
    repo.cues,
  );
  const flags = ["-w", "src/**", "-w", "bin/**", "--land", "review", "--agent", "mine"];
  const { task } = await repo.ambit("run", "Add tax to the cart's total\n\nKeep it in cents.", ...flags);
  return { repo, id: task.id };
}

test("comments written by keyboard outlast a reload, reach the agent with path, line and text, and the answer is landed", async () => {
  const { repo, id } = await proposed({ "src/cart.ts": cart("sum(items) + fee(items)") }, [
    `cp "$CUES/first" src/cart.ts; printf 'export const tax = "<b>19</b>";\\nexport const free = 0;\\n' > src/tax.ts; echo 'I added the tax.'`,
    'cp "$CUES/second" src/cart.ts',
  ]);
  const page = await reviewOf(repo, id);
  const [cartFile, taxFile] = [region(page, "src/cart.ts"), region(page, "src/tax.ts")];
  await see(region(page, "Checks"), "passed");
  await see(region(page, "Its agent's closing words"), "I added the tax.");
  await see(region(page, "What was asked"), "Keep it in cents.");
  await cartFile.locator(".tok-keyword").first().waitFor();
  expect(await cartFile.locator(".word").allTextContents()).toEqual(["fee", "tax"]);

  await press(page, "n", "j", "j", "j", "j", "c");
  await page.keyboard.type("Keep the fee");
  await press(page, "Control+Enter", "j", "c");
  await page.keyboard.type("Call it <i>vat</i>");
  await press(page, "Escape", "n", "j", "Shift+J", "c");
  await page.keyboard.type("Half a thou");
  await page.reload();
  await seeInert(page, "Keep the fee", "Call it <i>vat</i>", "Half a thou", "<b>19</b>");
  await button(taxFile, "Edit").click();
  await taxFile.getByRole("textbox").fill("Use numbers");
  await audit(page, "review");
  await press(page, "Control+Enter", "v", "s");
  await see(page, "1 of 2 seen");
  await cartFile.locator(".split").waitFor();
  await audit(page, "review-split");

  await press(page, "r");
  await page.keyboard.type("Nearly there");
  await audit(page, "review-request");
  await press(page, "Control+Enter");
  await see(page, "This has changed since you opened it");
  const message = [
    'Nearly there\n\nAnswer each comment below. Lines that begin with ">" quote the file.',
    "1. src/cart.ts:44 (before your change)\n>   return sum(items) + fee(items);\nKeep the fee",
    "2. src/cart.ts:44\n>   return sum(items) + tax(items);\nCall it <i>vat</i>",
    '3. src/tax.ts:1-2\n> export const tax = "<b>19</b>";\n> export const free = 0;\nUse numbers',
  ].join("\n\n");
  expect(repo.read("prompt2", repo.cues)).toContain(message);

  await press(page, "o");
  await see(cartFile, "vat(items)");
  await see(page, "1 of 2 seen");
  expect(await page.locator(".comment").count()).toBe(0);
  await button(page, "Since my last review").click();
  await see(cartFile, "-  return sum(items) + tax(items);");
  expect(await taxFile.count()).toBe(0);
  await see(region(page, "Checks"), "passed");
  await press(page, "l", "Enter");
  await see(page, "It has landed on main");
  expect(repo.read("src/cart.ts")).toContain("vat(items)");
  await link(page, "Open the task").click();
  await see(region(page, "Conversation"), "src/cart.ts:44");
});

test("a rename, a link, a mode, a binary and a large file are each shown as what they are", async () => {
  const script = `mv src/old.ts src/new.ts; echo "const more = 1;" >> src/new.ts; ln -s new.ts src/link
    chmod +x bin/run; echo two >> bin/run; printf '\\0' > src/logo.png; seq 50000 > src/big.txt
    printf 'a\\342\\200\\256b' > src/turned.txt`;
  const { repo, id } = await proposed({ "src/old.ts": filler, "bin/run": "one\n" }, [script]);
  const page = await reviewOf(repo, id);
  for (const [path, ...texts] of [
    ["src/new.ts", "src/old.ts → src/new.ts", "renamed", "+const more = 1;"],
    ["src/link", "symbolic link", "+new.ts"],
    ["bin/run", "now executable: 100644 → 100755", "+two"],
    ["src/logo.png", "It is a binary file"],
    ["src/turned.txt", "U+202E", "no newline at the end"],
  ]) {
    await page.getByRole("navigation", { name: "Changed files" }).getByTitle(path).click();
    for (const text of texts) await see(region(page, path), text);
  }
  await see(page, "0 of 6 seen");
  await audit(page, "review-kinds");

  const renamed = region(page, "src/new.ts");
  await button(renamed, "Show the 20 lines above").click();
  await button(renamed, "Comment on line 18").click();
  await button(renamed, "Comment on line 20").click({ modifiers: ["Shift"] });
  await see(renamed, "On lines 18 to 20");
  await button(renamed, "Show 17 unchanged lines").click();
  await see(renamed, "const rate0 = 0;");
  await button(page, "Show it").click();
  await page.getByLabel("Filter the files").fill("big");
  await see(page, "+12");
  await renamed.waitFor({ state: "detached" });
  await button(page, "Release").click();
  await button(page, "Release it").click();
  await see(page, "It was released");
});

test("when the proposal changes while it is open, comments follow their lines, and only changed files are unseen again", async () => {
  const repo = scratchRepo();
  const files = { "a.txt": "keep\nchange\n", "b.txt": "same\n" };
  const { id, workspace } = await repo.claim("Edit", ["-w", "*.txt", "--land", "review"], files);
  await repo.ambit("propose", id);
  const page = await reviewOf(repo, id);
  const file = region(page, "a.txt");
  for (const line of [1, 2]) {
    await button(file, `Comment on line ${line}`).click();
    await file.getByRole("textbox").fill(`About ${line}`);
    await button(file, "Add to the review").click();
  }
  await file.getByLabel("Seen").check();
  const recorded = page.waitForResponse("**/read");
  await region(page, "b.txt").getByLabel("Seen").check();
  await recorded;

  repo.write({ "a.txt": "new\nkeep\nchanged\n" }, workspace);
  await repo.ambit("propose", id);
  await see(page, "You are reading the earlier version");
  expect(await button(page, "Land").isDisabled()).toBe(true);
  await button(page, "Open the new version").click();
  await see(page, "1 of 2 seen");
  await see(file.getByRole("article").filter({ hasText: "About 1" }), "On line 2");
  await see(file.getByRole("article").filter({ hasText: "About 2" }), "outdated");
  expect((await repo.ambit("diff", id, "--since-review")).paths).toEqual(["a.txt"]);

  await button(page, "Land").click();
  await see(page.getByRole("dialog"), "has not heard your 2 comments");
  await button(page, "Land it").click();
  await see(page, "It has landed on main");
  await button(page, /^Request changes/).click();
  await see(page.getByRole("dialog"), "no agent that would hear it");
  await see(page.getByRole("dialog"), "About 2");
});

test("a review names a refused path and a write outside the workspace, and a key leads on to the inbox", async () => {
  const repo = scratchRepo({ theirs: "" });
  await repo.claim("Hold it", ["-w", "theirs"]);
  const script = `touch mine "${repo.root}/stray"; ambit widen -w theirs --why needed || true`;
  const { task } = await repo.run("Do half", ["-w", "mine", "--land", "review"], script).done;
  const page = await reviewOf(repo, task.id);
  await see(page.locator(".notice", { hasText: "It was refused" }), "theirs");
  await see(page.getByRole("list", { name: "Changed outside the workspace" }), "stray");
  await audit(page, "review-cautions");
  await press(page, "i");
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
});

test("a stack of three is reviewed from the bottom up, each task by its own change", async () => {
  const repo = scratchRepo({ "list.txt": "start\n" });
  const ids = [];
  for (const word of ["one", "two", "three"]) {
    const flags = ["-w", "list.txt", "--land", "review", "--stack"];
    ids.push((await repo.run(`Add ${word}`, flags, `echo ${word} >> list.txt`).done).task.id);
  }
  const page = await reviewOf(repo, ids[2]);
  await see(page, "3 of 3, from the bottom");
  await see(page, "+three");
  await audit(page, "review-stack");
  await link(page.getByRole("status"), "Add one").click();
  for (const word of ["one", "two", "three"]) {
    await page.getByRole("heading", { name: `Add ${word}` }).waitFor();
    await see(page, `+${word}`);
    expect(await page.locator(".code.added").count()).toBe(1);
    await button(page, "Land").click();
  }
  await see(page, "It has landed on main");
  expect(repo.read("list.txt")).toBe("start\none\ntwo\nthree\n");
});

test.each([
  ["Land", ["--land", "review"]],
  ["Trim", []],
])("the outcome of %s is shown when a check fails late, and is not green", async (answer, flags) => {
  const check = `test ! -e later -o ! -e a.txt || { await-cue fail; echo "a.txt is wrong"; exit 1; }`;
  const repo = scratchRepo({ "ambit.toml": `[checks]\ntest = '${check}'\n` });
  const script = answer === "Trim" ? "touch a.txt stray" : "touch a.txt";
  const { task } = await repo.run("Edit", ["-w", "a.txt", ...flags], script).done;
  repo.commit({ later: "" });
  const page = await reviewOf(repo, task.id);
  if (answer === "Trim") await link(page, /^Inbox/).click();
  await button(page, answer).click();
  await page.locator(".toast.blue").waitFor();
  repo.cue("fail");
  await see(page.locator(".toast.amber"), /fail/);
  await see(page.locator("main .output"), "a.txt is wrong");
  expect(await page.locator(".toast.green").count()).toBe(0);
  await audit(page, `late-failure-${answer}`);
});

test("a landing that conflicts says so, and leads to the editor", async () => {
  const repo = scratchRepo({ "a.txt": "base\n" });
  const { id } = await repo.claim("Edit", ["-w", "a.txt", "--land", "review"], { "a.txt": "mine\n" });
  await repo.ambit("propose", id);
  const page = await reviewOf(repo, id);
  repo.commit({ "a.txt": "theirs\n" });
  await button(page, "Land").click();
  await see(page.locator(".toast.amber"), /conflict/);
  await link(page, "Open the editor").click();
  await see(page, "1 block left");
  expect(repo.read("a.txt")).toBe("theirs\n");
});
