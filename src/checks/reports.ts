import { rmSync } from "node:fs";
import { join, normalize } from "node:path";
import { readText, statOf } from "../base/files.js";
import { gitIn, type Slot } from "../context/slots.js";
import { matches } from "../scope/match.js";
import { reportVariable } from "./check.js";
import { parseReport, type TestReport } from "./junit.js";

/** The path in `AMBIT_REPORT`. */
export function ownReportFile(slot: Slot): string {
  return join(slot.gitDir, "report.xml");
}

async function reportFiles(slot: Slot, report: string): Promise<string[]> {
  if (report === reportVariable) return [ownReportFile(slot)];
  const pattern = normalize(report).replace(/\/$/, "");
  if (statOf(join(slot.path, pattern))?.isFile()) return [join(slot.path, pattern)];
  const candidates = await gitIn(slot).records([
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude=node_modules",
    "--",
    "*.xml",
  ]);
  return candidates
    .filter((path) => matches({ pattern, kind: "tree" }, path, { ignoreCase: false }))
    .map((path) => join(slot.path, path));
}

/** Deletes old reports, committed or left by an earlier check, so that they are not read as this run's results. */
export async function removeReports(slot: Slot, report: string): Promise<void> {
  for (const file of await reportFiles(slot, report)) rmSync(file, { force: true });
}

/** Returns undefined unless there is a report and all of it can be read. */
export async function readReports(slot: Slot, report: string): Promise<(TestReport & { skipped: number }) | undefined> {
  const texts = (await reportFiles(slot, report)).map((file) => readText(file) ?? "");
  // Runners that write a file for each suite also write one for a suite without tests.
  const withTests = texts.filter(
    (text) =>
      texts.length === 1 || !/<testsuite [^>]*\btests="0"/.test(text) || /<(testcase|error|failure)\b/.test(text),
  );
  const reports = withTests.map((text) => parseReport(text, slot.path));
  if (reports.length === 0 || reports.includes(undefined)) return undefined;
  return {
    passed: reports.flatMap((one) => one?.passed ?? []),
    failed: reports.flatMap((one) => one?.failed ?? []),
    isPartial: reports.some((one) => one?.isPartial),
    skipped: withTests.join("").match(/<skipped[\s/>]/g)?.length ?? 0,
  };
}
