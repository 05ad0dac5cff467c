import type { AgentFailed, PlanDraft, PlanPreview, PlanResult } from "../../model/outcome.js";
import { indent, renderOptions, renderOutcome, section } from "./render.js";
import type { Colors } from "./terminal.js";
import { entryText, spendingText } from "./views.js";

type Step = PlanPreview["steps"][number];

function previewView(c: Colors, { steps, message }: PlanPreview, heading = ({ name }: Step) => name): string[] {
  const rounds = [...new Set(steps.map(({ round }) => round))].sort((a, b) => a - b);
  const line = (step: Step) => {
    const { round, waitsFor } = step;
    const reasons = waitsFor.map((wait) => `${wait.stacks ? "stacks on" : "waits for"} ${wait.name}: ${wait.why}`);
    if (reasons.length === 0 && round > 1) reasons.push("waits for a free job");
    return [heading(step), ...reasons.map((reason) => indent(c.dim(reason)))].join("\n");
  };
  const title = (round: number) => (round === 0 ? "Landed earlier" : `Round ${round}, together`);
  return [
    ...rounds.flatMap((round) => section(c, title(round), steps.filter((step) => step.round === round).map(line))),
    message,
  ];
}

export function planDraftView(c: Colors, result: PlanDraft | AgentFailed): string[] {
  if (result.outcome !== "ok") return [renderOutcome(c, result)];
  const heading = ({ name, scope }: Step) => `${name}  ${c.dim(scope.map(entryText).join(", "))}`;
  return [
    ...previewView(c, result, heading),
    c.dim(`Spent on the draft: ${spendingText(result.spent)}`),
    ...section(c, "Next", renderOptions(c, result.options ?? [])),
  ];
}

export function planView(c: Colors, result: PlanResult | PlanPreview): string[] {
  if ("steps" in result) return previewView(c, result);
  const width = Math.max(...result.results.map(({ name }) => name.length));
  const needsNoDetails = (one: PlanResult["results"][number]) =>
    ["landed", "unchanged"].includes(one.outcome) || (one.skipped && one.outcome === "error");
  const details = result.results
    .filter((one) => !needsNoDetails(one))
    .map((one) => `${c.bold(one.name)}\n${indent(renderOutcome(c, one))}`);
  const summary = result.results.map((one) => {
    const { name, outcome, task, message, skipped, notes = [] } = one;
    const mark = ["landed", "unchanged", "proposed", "queued", "in-review"].includes(outcome)
      ? c.green("✓")
      : skipped
        ? c.yellow("–")
        : c.red("✗");
    const text = task
      ? `${task.id}  ${outcome}${skipped ? " earlier" : ""} ${c.dim(`(${task.state})`)}`
      : message.split("\n")[0];
    const outside =
      "outside" in one && one.outside?.length ? [`changed outside the workspace: ${one.outside.join(", ")}`] : [];
    const noteLines =
      needsNoDetails(one) && !skipped ? [...notes, ...outside].map((note) => `    ${c.yellow("note:")} ${note}`) : [];
    return [`${mark} ${name.padEnd(width)}  ${text}`, ...noteLines].join("\n");
  });
  return [...details, summary.join("\n"), result.message];
}
