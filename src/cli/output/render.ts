import { exitCodeOf } from "../../api/exit-codes.js";
import { formatDuration } from "../../base/duration.js";
import { listSome } from "../../base/words.js";
import { describeIntents } from "../../model/describe/conflict.js";
import { describeNotice, failedNames } from "../../model/describe/task.js";
import type { CheckResult, Option, Outcome, Report, TaskSummary } from "../../model/outcome.js";
import type { Colors } from "./terminal.js";

const maxSectionLines = 40;

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

export function section(c: Colors, title: string, lines: string[]): string[] {
  const rest = lines.length - maxSectionLines;
  const shown = [
    ...lines.slice(0, maxSectionLines),
    ...(rest > 0 ? [c.dim(`and ${rest} more, which --json lists`)] : []),
  ];
  return lines.length > 0 ? [`${c.bold(title)}\n${indent(shown.join("\n"))}`] : [];
}

export function closingWords(c: Colors, task: TaskSummary | undefined): string[] {
  return section(c, "Its agent said", task?.answer ? [task.answer] : []);
}

export function renderCommitMessage(c: Colors, task: TaskSummary | undefined): string[] {
  return task?.commitMessage === undefined ? [] : [`${c.bold("Commit message")}\n${indent(task.commitMessage)}`];
}

export function renderOptions(c: Colors, options: Option[]): string[] {
  return options.map(({ description, command }) => `${description}:\n  ${c.cyan(command)}`);
}

export function renderChecks(c: Colors, checks: CheckResult[]): string[] {
  return checks.map(({ name, status, output, durationMs, reused, log }) => {
    const time = reused ? "earlier, on the same tree" : durationMs === undefined ? "" : formatDuration(durationMs);
    if (status === "passed") return `${c.green("✓")} ${name} ${c.dim(time)}`;
    if (status === "flaky") return `${c.yellow("✓")} ${name} ${c.yellow("flaky: it failed once, then passed")}`;
    if (status !== "failed" && status !== "timed-out")
      return `${c.yellow("–")} ${name} ${c.yellow(status.replace("-", " "))}: ${output}`;
    return [`${c.red("✗")} ${name} ${c.dim(time)}`, indent(output), ...(log ? [c.dim(`  Full log: ${log}`)] : [])].join(
      "\n",
    );
  });
}

/** Renders the notes and notices that any result may have. */
export function renderNotes(c: Colors, { notes = [], notices = [] }: Report): string[] {
  return [
    ...(notes.length > 0 ? [notes.map((note) => `${c.yellow("note:")} ${note}`).join("\n")] : []),
    ...section(c, "For the holder", notices.map(describeNotice)),
  ];
}

function details(c: Colors, result: Outcome): string[] {
  switch (result.outcome) {
    case "scope-violation":
      return section(c, "Undeclared", result.undeclared);
    case "proposed":
    case "queued":
    case "in-review":
    case "unchanged":
      return closingWords(c, result.task);
    case "root-diverged":
      return section(c, "In the way", result.paths);
    case "conflict": {
      const { workspace, conflicts, intents } = result.reconciliation;
      return [
        ...section(
          c,
          `Conflicts, to resolve in ${workspace}`,
          conflicts.map(({ path, kind, detail }) => `${path} (${kind})${detail ? `\n${indent(detail)}` : ""}`),
        ),
        ...(intents && result.task ? [describeIntents(intents, result.task).join("\n")] : []),
      ];
    }
    case "not-granted":
      return (result.freeSymbols ?? []).flatMap(({ path, symbols }) =>
        section(c, `Free in ${path}, to claim as -w '${path}#${symbols[0]}'`, [listSome(symbols, 40)]),
      );
    case "agent-failed":
      return result.log ? [c.dim(`Its output: ${result.log}`)] : [];
    default:
      return [];
  }
}

function nextSteps(c: Colors, result: Outcome): string[] {
  const options = result.options ?? [];
  if (result.outcome !== "not-granted" && result.outcome !== "lease-lost")
    return section(c, "Next", renderOptions(c, options));
  const numbered = renderOptions(c, options).map((text, index) => `${index + 1}. ${text.replace("\n", "\n ")}`);
  return [
    ...section(c, "What you can do", numbered),
    ...section(c, "Or the holder can narrow its claim", renderOptions(c, result.narrow ?? [])),
  ];
}

export function renderOutcome(c: Colors, result: Outcome): string {
  const [headline = "", ...more] = result.message.split("\n");
  const isUnchecked = result.outcome === "ok" && "checked" in result && result.checked === false;
  const success =
    isUnchecked || (result.outcome === "proposed" && failedNames(result.checks ?? [])) ? c.yellow("!") : c.green("✓");
  const mark = result.outcome === "error" ? c.red("error:") : exitCodeOf(result) === 0 ? success : c.red("✗");
  const hints = result.outcome === "error" ? result.error.hints : [];
  const checks = "checks" in result ? renderChecks(c, result.checks ?? []) : [];
  const head = [`${mark} ${headline}`, ...[...more, ...hints, ...checks].map((line) => indent(line))].join("\n");
  if ("results" in result)
    return [...result.results.map((one) => renderOutcome(c, one)), head, ...renderNotes(c, result)].join("\n");
  const outside = section(
    c,
    "Changed outside the workspace during the run",
    ("outside" in result && result.outside) || [],
  );
  const commitMessage = result.outcome === "proposed" ? renderCommitMessage(c, result.task) : [];
  return [
    head,
    ...details(c, result),
    ...commitMessage,
    ...outside,
    ...renderNotes(c, result),
    ...nextSteps(c, result),
  ].join("\n\n");
}
