import { join } from "node:path";
import axe from "axe-core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../support/chromium.js";

const wide = { width: 1440, height: 900 };
const narrow = { width: 390, height: 800 };

/** Gives the way to open a signed-in page. A test fails on any console error that it does not expect. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
  return async (link: string, expected?: RegExp) => {
    const context = await browser.newContext({ viewport: wide, reducedMotion: "reduce" });
    const page = await context.newPage();
    page.setDefaultTimeout(60_000);
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("dialog", (dialog) => errors.push(`A dialog opened: ${dialog.message()}`) && dialog.dismiss());
    onTestFinished(async () => {
      const seen = errors.filter((error) => !expected?.test(error));
      await context.close();
      expect(seen).toEqual([]);
    });
    await page.goto(link);
    return page;
  };
}

/** Waits until nothing is loading. A click is lost if its button moves between the press and the release. */
export const loaded = (page) => page.waitForFunction(() => !document.querySelector(".loading"));

/**
 * Audits the page as it stands: light, dark and narrow. With AMBIT_SCREENSHOTS set to a folder, it leaves a picture of
 * each there.
 */
export async function audit(page, name: string): Promise<void> {
  await loaded(page);
  await page.evaluate(axe.source);
  const folder = process.env.AMBIT_SCREENSHOTS;
  for (const [look, colorScheme, size] of [
    ["narrow", "light", narrow],
    ["dark", "dark", wide],
    ["light", "light", wide],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    if (folder) await page.screenshot({ path: join(folder, `${name}-${look}.png`), fullPage: true });
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    expect.soft(serious, `${name}, ${look}`).toEqual([]);
    expect.soft(await page.evaluate("document.documentElement.scrollWidth"), `${name}, ${look}`).toBe(size.width);
  }
}

export const button = (within, name: string | RegExp) => within.getByRole("button", { name, exact: true });
export const region = (within, name: string) => within.getByRole("region", { name, exact: true });
export const link = (within, name: string | RegExp) => within.getByRole("link", { name });
/** The same text may also be in a part of the page that is hidden. */
export const see = (within, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

/** The page shows these texts, and none of them has become markup. */
export async function seeInert(page, ...texts: string[]): Promise<void> {
  for (const text of texts) await see(page.locator("main"), text);
  expect(await page.locator("main :is(img:not(.cm-widgetBuffer), script, b, i)").count()).toBe(0);
}

/** The editor's text, without its widgets. */
export async function editorText(page): Promise<string> {
  return (await page.locator(".cm-line").allTextContents()).join("\n");
}
