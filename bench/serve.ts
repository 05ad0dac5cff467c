import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { decide } from "../src/app/claims/decide.js";
import { parseScope } from "../src/scope/parse.js";
import { Store } from "../src/store/store.js";
import { launchChromium } from "../test/support/chromium.js";
import { cli, manyFiles, median, report, Scratch } from "./measure.js";

/** Runs `work` with a server and a page. */
async function onPage(repo: Scratch, work: (page: Page, link: string, pid: number) => Promise<void>): Promise<void> {
  const server = spawn(process.execPath, [cli, "serve", "--port", "0", "--json"], {
    cwd: repo.root,
    env: repo.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "close");
  try {
    const [line] = await once(createInterface(server.stdout), "line");
    const browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(`window.longest = 0;
      new PerformanceObserver((list) => list.getEntries().forEach(({ duration }) => (longest = Math.max(longest, duration))))
        .observe({ type: "longtask" });`);
    await work(page, JSON.parse(line).link, server.pid as number).finally(() => browser.close());
  } finally {
    server.kill();
    await ended;
  }
}

/** Reports the longest main-thread task since the last call. The browser reports none under 50 ms. */
async function longestTask(page: Page, name: string, limit?: number): Promise<void> {
  await sleep(500);
  const longest: number = await page.evaluate("[longest, (longest = 0)][0]");
  report(`${name}: longest main-thread task`, longest || 50, " ms", limit, longest ? "" : "or less");
}

/** 900 tasks that hold a folder each, and 100 that wait for one of those. */
async function addTasks(repo: Scratch): Promise<void> {
  await repo.ambit(["status"]);
  const store = await Store.open(join(repo.root, ".git", "ambit", "store.sqlite"));
  const rules = { ignoreCase: false, open: [], protected: [] };
  await store.transact({ kind: "person", name: "bench" }, async (tx) => {
    for (let i = 0; i < 1000; i++) {
      const scope = parseScope({ write: [`pkg/${i % 900}/**`] }, { root: "/", cwd: "" }, new Map());
      const request = { intent: `Work on part ${i}`, holder: "bench", target: "main", scope, leaseMs: 3_600_000 };
      await decide(tx, { ...request, land: "auto" }, rules, "wait");
    }
  });
  await store.close();
  const { tasks } = await repo.ambit(["status"]);
  if (tasks.filter(({ claim }: { claim: string }) => claim === "waiting").length !== 100)
    throw new Error("Not all the tasks were made.");
}

/** From the time of the event in the journal to the frame that shows it. */
async function latency(repo: Scratch, page: Page): Promise<number[]> {
  const times: number[] = [];
  for (let round = 0; round < 7; round++) {
    const shown = page.waitForFunction(
      (count) => document.querySelector("[aria-label=Working] h2")?.textContent?.endsWith(` ${count}`) && Date.now(),
      901 + round,
    );
    const { task } = await repo.ambit(["claim", `Late ${round}`, "-w", `late/${round}`]);
    const [{ at }] = (await repo.ambit(["log", task.id])).events;
    times.push(((await (await shown).jsonValue()) as number) - Date.parse(at));
  }
  return times;
}

/** Measures an idle server from /proc. The CPU time includes its finished child processes. */
async function idle(pid: number): Promise<void> {
  const seconds = 35;
  const ticks = () =>
    (readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1] as string)
      .split(" ")
      .slice(11, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  await sleep(2000);
  const before = ticks();
  await sleep(seconds * 1000);
  // A tick is a hundredth of a second.
  report("an idle server with that board open: of a core", (ticks() - before) / seconds, "%", 2, `over ${seconds} s`);
  const resident = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  report("an idle server with that board open: memory", Number(resident) / 1024, " MB", 150);
}

export function board(): Promise<void> {
  return new Scratch(manyFiles(200)).use(async (repo) => {
    await addTasks(repo);
    await onPage(repo, async (page, link, pid) => {
      const scripts: Promise<Buffer>[] = [];
      page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
      await page.goto(link);
      await page.locator(".map li").first().waitFor();
      await page.locator(".lanes li").first().waitFor();
      const size = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
      report("the board's first script, compressed", size / 1000, " kB", 100);
      await longestTask(page, "1,000 tasks, while loading");

      const times = await latency(repo, page);
      const detail = `slowest of ${times.length}; median ${median(times)} ms`;
      report("another process's claim shows after", Math.max(...times), " ms", 1000, detail);
      await page.locator("[aria-label=Working] .more").click();
      await page.locator(".map .more").click();
      await page.locator(".filter").pressSequentially("part 12");
      await page.locator(".filter").fill("");
      await longestTask(page, "1,000 tasks, through those changes, paging and filtering", 200);
      await idle(pid);
    });
  });
}

/** From the time that an agent prints in a line to the frame that shows the line. Nine other agents print too. */
export function output(): Promise<void> {
  const agent = `setInterval(() => console.log("printed at", Date.now()), 730)`;
  return new Scratch(manyFiles(200)).use(async (repo) => {
    const ids: string[] = [];
    for (let i = 0; i < 10; i++)
      ids.push(
        (await repo.ambit(["start", `Talk ${i}`, "-w", `talk/${i}`, "--", process.execPath, "-e", agent])).task.id,
      );
    const measure = async (page: Page, link: string) => {
      await page.goto(link.replace("/?", `/tasks/${ids.at(-1)}?`));
      await page.locator(".conversation").getByText("printed at").first().waitFor();
      const times: number[] = [];
      for (let round = 0; round < 15; round++) {
        const shown = await page.waitForFunction((since) => {
          const lines = document.querySelector(".conversation")?.textContent?.matchAll(/printed at (\d+)/g) ?? [];
          const printed = [...lines].map(([, at]) => Number(at)).find((at) => at > since);
          return printed && Date.now() - printed;
        }, Date.now());
        times.push((await shown.jsonValue()) as number);
      }
      const detail = `slowest of ${times.length}; median ${median(times)} ms`;
      report("an agent's output is on the page after", Math.max(...times), " ms", 1000, detail);
    };
    await onPage(repo, measure).finally(() => repo.ambit(["release", ...ids]));
  });
}

export function editor(): Promise<void> {
  const text = (side: number) =>
    Array.from(
      { length: 10_000 },
      (_, i) => `export const value${i} = scale(${i % 50 === 25 ? side : i}, "unit");\n`,
    ).join("");
  return new Scratch([["big.ts", text(0)]]).use(async (repo) => {
    repo.git("branch", "feature");
    for (const [side, branch] of ["feature", "main"].entries()) {
      repo.git("switch", "-q", branch);
      repo.write(repo.root, "big.ts", text(side + 1));
      repo.git("commit", "-qam", `Change ${branch}`);
    }
    await onPage(repo, async (page, link) => {
      await page.goto(link.replace("/?", "/resolve/factory-conflicts?branch=feature&"));
      await page.locator(".pane > header").getByText("200 blocks left").waitFor();
      await page.locator(".tok-keyword").first().waitFor();
      await longestTask(page, "10,000 lines with 200 blocks, while loading");

      await page.getByText("Common ancestor").click();
      await page.locator(".cm-content").press("Control+End");
      await page.keyboard.type("// typed at the end");
      for (let block = 0; block < 200; block++) for (const key of ["F7", "Alt+2"]) await page.keyboard.press(key);
      for (const key of ["Control+z", "Control+y"]) await page.keyboard.press(key);
      await page.getByText("Mark as resolved").click();
      await page.getByText("Commit merge").click();
      await page.locator("dialog .primary").click();
      await page.getByText("Committed the merge").waitFor();
      await longestTask(page, "10,000 lines, through typing, accepting each block, undo and commit", 200);
      if (repo.git("show", "feature:big.ts") !== `${text(2)}// typed at the end`)
        throw new Error("The merge is wrong.");
    });
  });
}

/** 200 files, in each of which 50 lines are replaced. */
export function review(): Promise<void> {
  const line = (i: number, word: string) => `export const value${i} = scale(${i}, "${i % 20 < 10 ? word : "same"}");\n`;
  const text = (word: string) => Array.from({ length: 100 }, (_, i) => line(i, word)).join("");
  const paths = Array.from({ length: 200 }, (_, n) => `src/part${n % 10}/file${n}.ts`);
  return new Scratch(paths.map((path) => [path, text("old")])).use(async (repo) => {
    const { task } = await repo.ambit(["claim", "Rename the unit", "-w", "src/**", "--land", "review"]);
    for (const path of paths) repo.write(task.workspace, path, text("new"));
    await repo.ambit(["propose", task.id]);
    await onPage(repo, async (page, link) => {
      await page.goto(link.replace("/?", `/review/${task.id}?`));
      await page.locator(".review-head", { hasText: "+10,000−10,000" }).waitFor();
      await page.locator(".review-file").nth(199).waitFor();
      await page.locator(".word").first().waitFor();
      await longestTask(page, "a diff of 200 files and 20,000 lines, while opening", 200);

      for (const key of [..."njjjc"]) await page.keyboard.press(key);
      await page.keyboard.type("Keep the old name");
      for (const key of ["Escape", ..."vvvsnnnnnnnnnn", "End"]) await page.keyboard.press(key);
      await page.locator(".review-file:last-child .word").first().waitFor();
      await longestTask(page, "that diff, through a comment, marks, the other layout and scrolling", 200);
    });
  });
}
