import type { Stats } from "node:fs";
import { join } from "node:path";
import which from "which";
import { formatDuration } from "../base/duration.js";
import { listFolder, readText, statOf } from "../base/files.js";
import { newId } from "../base/ids.js";
import type { ProcessId } from "../base/processes.js";
import { redact } from "../base/redact.js";
import { describeExit, runLogged } from "../base/spawn.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { type Slot, updateSlot } from "../context/slots.js";
import type { RunFacts } from "../model/evidence.js";
import type { CheckResult } from "../model/outcome.js";
import { withEnvironment } from "../workspace/environment.js";
import type { Check } from "./check.js";
import { excerpt } from "./excerpt.js";
import { lintFindings } from "./findings.js";
import { hidesFailures } from "./hidden-failures.js";
import type { TestReport } from "./junit.js";
import { recipeOf, type Tree } from "./recipe/recipe.js";
import { ownReportFile, readReports, removeReports } from "./reports.js";
import { type EarlyStop, earlyStop } from "./stopped-early.js";

export const defaultTimeoutMs = 30 * 60_000;

/** A check's output is not shown. After this time, a message helps the user tell a slow check from a hanging one. */
export const slowNoticeMs = 60_000;

export interface Run {
  check: Check;
  result: CheckResult;
  /** Set if the command failed without a timeout. */
  exitCode?: number | null;
  report?: TestReport;
  /** Set if a linter failed and its output can be parsed. */
  findings?: string[];
  /** Set if it failed, and may not have reached all of its tests. */
  earlyStop?: EarlyStop;
  /** Absent if it did not run to an end. */
  facts?: RunFacts;
}

export function hasFailed({ status }: CheckResult): boolean {
  return status === "failed" || status === "timed-out";
}

export function hasPassed({ status }: CheckResult): boolean {
  return status === "passed" || status === "flaky";
}

/** The result of a forge's check outside the queue. */
export function leftToForge(check: Check): Run {
  const { name, command } = check;
  const output = "the forge's CI runs it, in the queue or on a pull request";
  return { check, result: { name, command, status: "not-run", output } };
}

export function describeFailures(failed: TestReport["failed"]): string {
  const shown = failed
    .slice(0, 10)
    .map(
      ({ id, message }) =>
        `${id}\n${message.trim().split("\n").slice(0, 12).join("\n").slice(0, 1500).replace(/^/gm, "    ")}`,
    );
  return redact([...shown, ...(failed.length > 10 ? [`and ${failed.length - 10} more`] : [])].join("\n"));
}

export function checkLog(repo: Repo, name: string): string {
  return join(repo.stateDir, "checks", `${newId(`${name.replace(/\W/g, "-").slice(0, 40)}-`)}.log`);
}

const picksByChange = /\bAMBIT_BASE\b|--(changed|onlyChanged|affected|testmon)/;
const maxScriptBytes = 2 ** 20;

function filesIn({ path: root }: Slot): Tree {
  const isScript = (stat?: Stats) => stat?.isFile() && stat.size < maxScriptBytes;
  const text = async (path: string) => (isScript(statOf(join(root, path))) ? readText(join(root, path)) : undefined);
  return { paths: listFolder(root), text };
}

/** Runs one check in a worktree that has been prepared for it. */
export function runCheck(
  { repo, output, signal }: Context<"repo" | "output" | "signal">,
  slot: Slot,
  check: Check,
  base: string,
  beforeStart: (id: ProcessId, log: string) => Promise<void>,
): Promise<Run> {
  const { name, report: reportPath, timeoutMs = defaultTimeoutMs } = check;
  const command = redact(check.command);
  return withEnvironment(repo, slot.path, base, async (env) => {
    const tool = check.tool?.includes("/") ? join(slot.path, check.tool) : check.tool;
    if (tool && !which.sync(tool, { nothrow: true, path: env.PATH })) {
      return { check, result: { name, command, status: "not-run", output: `${check.tool} is not installed` } };
    }
    const recipe = await recipeOf(check.command, filesIn(slot));
    if (reportPath) await removeReports(slot, reportPath);
    const [log, began] = [checkLog(repo, name), Date.now()];
    const slow = setTimeout(
      () =>
        output.progress({
          kind: "info",
          text: `The check ${name} is still running, and times out after ${formatDuration(timeoutMs)}. Its output goes to ${log}`,
        }),
      Math.min(slowNoticeMs, timeoutMs / 2),
    );
    const run = await runLogged(["/bin/sh", "-c", check.command], {
      cwd: slot.path,
      env: { ...env, CI: "true", AMBIT_REPORT: ownReportFile(slot) },
      log,
      timeoutMs,
      signal: signal,
      beforeStart: (process) => {
        updateSlot(slot, { process });
        return beforeStart(process, log);
      },
    }).finally(() => clearTimeout(slow));
    signal.throwIfAborted();

    const ended = { name, command, durationMs: Date.now() - began, log: run.output ? log : undefined };
    const fail = (status: CheckResult["status"], ...parts: string[]) => ({
      ...ended,
      status,
      output: parts.filter(Boolean).join("\n"),
    });
    if (run.timedOut)
      return {
        check,
        result: fail("timed-out", excerpt(run.output), `It timed out after ${formatDuration(timeoutMs)}.`),
      };
    const report = reportPath ? await readReports(slot, reportPath) : undefined;
    const facts: RunFacts = {
      files: [...new Set(recipe.map(({ path }) => path))],
      tests: report && { ran: report.passed.length + report.failed.length, skipped: report.skipped },
      isSelective:
        [check.command, ...recipe.map(({ text }) => text)].some((text) => picksByChange.test(text)) || undefined,
    };
    // If a test exits the whole process with status 0, the missing report is the only sign.
    const missing =
      reportPath && !report && (!check.detected || run.code !== 0) ? "It wrote no readable report of its tests." : "";
    if (run.code === 0 && !missing && !report?.failed.length)
      return { check, report, facts, result: { ...ended, status: "passed", output: "" } };
    const result = fail(
      "failed",
      excerpt(run.output),
      describeFailures(report?.failed ?? []),
      `It ${describeExit(run)}.`,
      missing,
    );
    // A report may excuse a failure only if it lists every failure.
    return {
      check,
      result,
      facts,
      exitCode: run.code,
      earlyStop:
        report && earlyStop({ command: check.command, recipe, env, report, exitCode: run.code, output: run.output }),
      findings: check.kind === "lint" ? lintFindings(run.output, slot.path) : undefined,
      report: report && !run.signal && !hidesFailures(report, run.output) ? report : undefined,
    };
  });
}
