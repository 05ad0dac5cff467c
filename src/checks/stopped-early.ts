// A report of a run that stopped early says nothing of the tests after that point, so it excuses no failure.

import { stripVTControlCharacters } from "node:util";
import type { TestReport } from "./junit.js";
import type { Part } from "./recipe/recipe.js";

/** Why a failed run may not have reached all of its tests. */
export type EarlyStop = "crashed" | "said-so" | "fails-fast" | "chained" | "none-passed";

const reasons: Record<EarlyStop, string> = {
  crashed: "The runner crashed",
  "said-so": "The runner stopped before its last test",
  "fails-fast": "The runner is set to stop at a failure",
  chained: "What follows && did not run",
  "none-passed": "No test passed",
};

export function describeEarlyStop(stop: EarlyStop): string {
  return `${reasons[stop]}, so its report excuses nothing.`;
}

const crashes =
  /^(INTERNALERROR>|Fatal Python error:|panic: |FATAL ERROR: .*heap)|\b(Segmentation fault|core dumped|Worker exited unexpectedly|forked VM terminated|worker '\w+' crashed|finished with non-zero exit value|Test Run Aborted)\b/m;

const stops = [
  /^!{3,} .* !{3,}$/m, // pytest: "Interrupted: 1 error during collection", "stopping after 1 failures"
  /^\s*Bail out!/m, // TAP
  /^Test Suites: .*\b\d+ of \d+ total/m, // Jest
  /^\s*\d+ did not run$|^Testing stopped early/m, // Playwright
  /\b\d+\/\d+ tests? (was|were) not run\b/, // nextest
  /\berrors? occurred outside of examples\b/, // RSpec
  /^FAIL\s.*\[(build|setup) failed\]/m, // Go
  /^\[INFO\] .* \.+ ?SKIPPED$/m, // A Maven module
];

const flags = [
  /(?<![\w-])--?(bail|fail-?fast|exitfirst|maxfail|max-failures|stepwise|sw|stop-on-(failure|error|defect))(?![\w-]|[= ](0|false)\b)/,
  /\b(bail|failFast|fail_fast|maxFailures|stopOnFailure|stopOnSpecFailure|skipAfterFailureCount)["']?\s*[:=>]\s*["']?(true|[1-9])/,
  /\b(pytest|playwright|addopts|PYTEST_ADDOPTS)\b[^\n;&|]*[\s"'=]-[qvsl]*x[qvsl]*(?![\w-])/,
  /\bmocha\b[^\n;&|]*\s-b\b|\b(unittest|xmlrunner)\b[^\n;&|]*\s-[vb]*f\b/,
];

/** A runner, or a command that writes the report, with something after it that runs only if it passes. */
const chained =
  /(?:^|[;&|(])(?!\s*(?:mkdir|rm|cd|export|\S*pip3?|(?:npm|pnpm|yarn) (?:i|install|ci|add))\s)[^;&|\n]*(?:\b(?:pytest|vitest|jest|mocha|rspec|phpunit|junit\w*|xunit|AMBIT_REPORT)\b|\s--test\b|\b(?:npm|pnpm|yarn|bun|go|cargo|make|mvn|gradlew?) (?:run )?test\b)[^;&|\n]*&&(?!\s*(?:echo|exit|true|cp|mv|rm)\b[^&]*$)/m;

/** Node's summary can show that each test ran and failed by itself. Nothing else tells that from a run that never began. */
function eachFailedByItself({ failed }: TestReport, output: string): boolean {
  const counted = Number(/^[ℹ#] fail (\d+)\n[ℹ#] cancelled 0$/m.exec(output)?.[1]);
  const isOwn = ({ id, message }: TestReport["failed"][number]) =>
    /\btestCodeFailure\b/.test(message) && !/\.[cm]?[jt]sx?$/.test(id);
  return counted === failed.length && failed.every(isOwn);
}

export interface FailedRun {
  command: string;
  recipe: Part[];
  /** The variables that add to a runner's flags. */
  env: NodeJS.ProcessEnv;
  exitCode: number | null;
  output: string;
  report: TestReport;
}

export function earlyStop({ command, recipe, env, exitCode, report, ...run }: FailedRun): EarlyStop | undefined {
  const output = stripVTControlCharacters(run.output);
  // A shell reports a signal as 128 and its number, and `timeout` exits with 124. Mocha exits with its count of failures.
  const wasKilled = (exitCode ?? 128) >= 124 && exitCode !== Math.min(report.failed.length, 255);
  if (wasKilled || crashes.test(output)) return "crashed";
  if (report.isPartial || stops.some((pattern) => pattern.test(output))) return "said-so";
  const texts = [command, `PYTEST_ADDOPTS=${env.PYTEST_ADDOPTS}`, ...recipe.map(({ text }) => text)];
  const active = texts.map((text) => text.replace(/^\s*(#|\/\/).*$/gm, ""));
  if (active.some((text) => flags.some((flag) => flag.test(text)))) return "fails-fast";
  const shell = [command, ...recipe.filter(({ isShell }) => isShell).map(({ text }) => text)];
  if (shell.some((text) => chained.test(text))) return "chained";
  return report.passed.length === 0 && !eachFailedByItself(report, output) ? "none-passed" : undefined;
}
