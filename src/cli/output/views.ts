import { formatDuration } from "../../base/duration.js";
import { count, shorten, shortId } from "../../base/words.js";
import { attemptNote, describeEnd, describePlan } from "../../model/cards/resolution.js";
import { quoted } from "../../model/describe/task.js";
import type {
  Answer,
  Attempt,
  CardSummary,
  Diagnosis,
  Diff,
  JournalEntry,
  PathHolders,
  Provenance,
  QueueSummary,
  ScopeEntry,
  Spending,
  Status,
  TaskDetail,
  TaskSummary,
  Totals,
} from "../../model/outcome.js";
import { activityText, elapsedText, phaseOf } from "./activity.js";
import { closingWords, indent, renderChecks, renderCommitMessage, renderOptions, section } from "./render.js";
import { baseText, stackTree, type TreeRow } from "./stack-tree.js";
import { holderLines, stackLines } from "./stack-view.js";
import type { Colors } from "./terminal.js";

export function entryText({ pattern, mode, symbols, except }: ScopeEntry): string {
  return `${mode} ${pattern}${symbols ? `#${symbols.join(",")}` : ""}${except ? ` except ${except.join(", ")}` : ""}`;
}

function leaseText({ leaseExpiresAt }: TaskSummary): string[] {
  return leaseExpiresAt ? [`lease ${formatDuration(Math.max(0, Date.parse(leaseExpiresAt) - Date.now()))}`] : [];
}

export function spendingText({
  turns,
  inputTokens,
  cachedTokens,
  outputTokens,
  costUsd,
  turnsWithoutCost,
}: Spending): string {
  if (turns === 0) return "";
  const [input, cached, output] = [inputTokens, cachedTokens, outputTokens].map((tokens) =>
    String(tokens).replace(/\B(?=(\d{3})+$)/g, ","),
  );
  const tokens =
    inputTokens + cachedTokens + outputTokens > 0 ? [`${input} tokens in, ${cached} cached, ${output} out`] : [];
  const gaps = turnsWithoutCost > 0 ? ` (${count(turnsWithoutCost, "turn")} reported no cost)` : "";
  return [
    count(turns, "turn"),
    ...tokens,
    ...(costUsd === undefined ? [] : [`$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}${gaps}`]),
  ].join(" · ");
}

function totalsText(totals: Totals): string {
  const parts = [
    spendingText(totals),
    totals.refusedRuns > 0 ? `${count(totals.refusedRuns, "run")} refused before starting` : "",
  ].filter(Boolean);
  return parts.length > 0 ? `In this repository: ${parts.join(" · ")}` : "";
}

function taskLines(c: Colors, row: TreeRow, next: TreeRow | undefined): string {
  const { task, branch, guide } = row;
  // The line to a first child passes the facts of its parent.
  const margin = next?.task.parents?.includes(task.id) && next.guide.length > guide.length ? `${guide}│ ` : guide;
  const width = Math.max(40, (process.stdout.columns || 120) - 24 - margin.length);
  const indented = " ".repeat(23) + margin;
  const first = `${c.bold(task.id)}  ${phaseOf(c, task, 11)}  ${branch}`;
  const title = task.name ? `${task.name}: ${task.intent}` : task.intent;
  if (task.phase === "landed" || task.phase === "released")
    return `${first}${shorten(title, Math.max(20, width - task.state.length - 3))} ${c.dim(`(${task.state})`)}`;
  const where = [...(task.activity ? [elapsedText(task.activity)] : []), baseText(row)].join(" · ");
  const facts = [
    `${shorten(activityText(task), Math.max(20, width - where.length - 3))} · ${where}`,
    [task.scope.map(entryText).join(", "), task.holder, ...leaseText(task)].filter(Boolean).join(" · "),
  ];
  const commands = task.needs ? [indented + c.cyan(task.needs.map(({ command }) => command).join("  ·  "))] : [];
  return [
    first + shorten(title, width),
    ...facts.map((fact) => indented + c.dim(shorten(fact, width))),
    ...commands,
  ].join("\n");
}

function queueLine({ target, tasks, batch, activity, draining }: QueueSummary): string {
  const doing = draining
    ? activity
      ? `${activity.text} · ${elapsedText(activity)}`
      : `merging ${count(batch.length, "task")}`
    : `no process is landing these; continue with: ambit land ${tasks[0]}`;
  return `${target}: ${tasks.join(", ")} (${doing})`;
}

export function statusView(c: Colors, { tasks, queues, cards, totals }: Status): string[] {
  return [
    stackTree(tasks)
      .map((row, index, rows) => taskLines(c, row, rows[index + 1]))
      .join("\n"),
    ...section(c, "Queue", queues.map(queueLine)),
    cards.length > 0
      ? c.yellow(
          `${count(cards.length, "open card")}, ${cards.filter(({ state }) => state === "blocked").length} for a person: ambit cards`,
        )
      : "",
    c.dim(totalsText(totals)),
  ];
}

function attemptsTable(c: Colors, attempts: Attempt[]): string[] {
  const rows = [
    ["#", "Head", "Result", "Plan"],
    ...attempts.map((attempt) => [
      String(attempt.number),
      shortId(attempt.head),
      describeEnd(attempt),
      describePlan(attempt),
    ]),
  ];
  const widths = [0, 1, 2].map((column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  return attempts.length === 0 ? [] : lines.map((line, index) => indent(index === 0 ? c.dim(line) : line));
}

function evidenceLines(c: Colors, { number, output, log }: NonNullable<CardSummary["evidence"]>[number]): string[] {
  const lines = [...(output ? [output.trimEnd()] : []), ...(log ? [c.dim(`The resolver's log: ${log}`)] : [])];
  return lines.length > 0 ? ["", c.bold(`Attempt ${number}`), indent(lines.join("\n"))] : [];
}

export function cardsView(c: Colors, { cards }: Answer<{ cards: CardSummary[] }>): string[] {
  return cards.map((card) => {
    const { id, kind, labels, state, title, assignee, progress, attempts = [], earlierAttempts = [], actions } = card;
    const history = title ? [title, c.bold(progress), ...attemptsTable(c, attempts)] : [];
    const body = [
      ...history,
      ...earlierAttempts.map((attempt) => attemptNote(attempt)),
      ...(card.otherNotes ?? card.notes),
      ...(card.hints ?? []).map((hint) => `An earlier hint: ${hint}`),
      ...(card.evidence ?? []).flatMap((evidence) => evidenceLines(c, evidence)),
      "",
      ...renderOptions(c, actions),
    ];
    const head = assignee ? `${c.yellow(labels.join(", "))}  ${c.dim(`${state} · ${assignee}`)}` : c.yellow(kind);
    return `${c.bold(id)}  ${head}\n${indent(body.join("\n").trim())}`;
  });
}

function eventLines(c: Colors, events: JournalEntry[], withSubject: boolean): string[] {
  return events
    .filter(({ summary }) => summary)
    .map(({ at, subject, summary, actor }) => {
      const time = new Date(at).toLocaleString("sv-SE");
      return `${c.dim(time)}  ${withSubject ? `${c.bold(subject.padEnd(10))}  ` : ""}${summary}${actor.task ? c.dim(` (by the agent of ${actor.task})`) : ""}`;
    });
}

export function logView(c: Colors, { events }: Answer<{ events: JournalEntry[] }>): string[] {
  return [eventLines(c, events, true).join("\n")];
}

export function showView(c: Colors, detail: TaskDetail): string[] {
  const { task } = detail;
  const facts = {
    name: task.name,
    phase: [phaseOf(c, task), task.state, ...leaseText(task)].join(" · "),
    now: task.activity && `${activityText(task)} · ${elapsedText(task.activity)}`,
    next: task.needs?.map(({ command }) => command).join("  ·  "),
    holder: task.holder,
    target: task.target,
    follows: task.follows,
    workspace: task.workspace,
    saved: detail.saved,
    spent: spendingText(task.spent),
    commits: detail.commits.map(shortId).join(", "),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [`${c.dim(name.padEnd(10))}${value}`] : []));
  return [
    `${c.bold(task.id)}  ${task.intent}\n${indent(rows.join("\n"))}`,
    ...closingWords(c, task),
    ...renderCommitMessage(c, task),
    ...section(c, "Not yet heard by its agent", task.unheard ?? []),
    ...section(c, `Stack on ${task.target}`, stackLines(c, detail)),
    ...section(c, "Scope", task.scope.map(entryText)),
    ...section(c, "Waits for", [
      ...detail.blockers.map(({ task, path }) => `${task.id}, which has ${path}: ${quoted(task.intent)}`),
      ...(detail.waitReason ? [detail.waitReason] : []),
    ]),
    ...section(
      c,
      "Asked for by",
      detail.asked.map(({ from, intent, path }) => `${from}, for ${path}: ${quoted(intent)}`),
    ),
    ...section(
      c,
      "Handed over to it",
      detail.handedOver.map(
        ({ from, intent, given }) => `${quoted(intent)} from ${from}${given ? "" : " (not yet given to its agent)"}`,
      ),
    ),
    ...section(c, "Changed outside the workspace", detail.outside),
    ...section(
      c,
      "Merged by rule",
      detail.merged.map(({ path, rule }) => `${path}: ${rule}`),
    ),
    ...section(c, "Checks", [...(detail.review ? [detail.review.summary] : []), ...renderChecks(c, detail.checks)]),
    ...cardsView(c, detail),
    ...section(c, "Logs", detail.logs),
    ...section(c, "History", eventLines(c, detail.history, false).slice(-30)),
    c.dim(totalsText(detail.totals)),
  ];
}

export function diffView(c: Colors, { diff }: Diff): string[] {
  const colorize = (line: string) =>
    (/^(diff|index|---|\+\+\+) /.test(line) ? c.bold : { "+": c.green, "-": c.red, "@": c.cyan }[line[0] ?? ""])?.(
      line,
    ) ?? line;
  return [diff.replace(/\n$/, "").split("\n").map(colorize).join("\n")];
}

export function whoView(c: Colors, { paths }: Answer<{ paths: PathHolders[] }>): string[] {
  return paths.map((found) => {
    const { path, open, symbols = [] } = found;
    const lines = holderLines(c, found);
    const width = Math.max(...symbols.map(({ name }) => name.length));
    const outline = symbols.map(
      ({ name, line, holders }) =>
        `${c.dim(String(line ?? "new").padStart(5))}  ${name.padEnd(width)}  ${holders.length > 0 ? c.cyan(holders.join(", ")) : c.dim("free")}`,
    );
    return `${c.bold(path)}\n${indent(lines.join("\n") || (open ? "open to every task" : "free"))}${symbols.length > 0 ? `\n\n${indent(outline.join("\n"))}` : ""}`;
  });
}

export function whyView(c: Colors, { message, checks }: Provenance): string[] {
  return [[message, ...renderChecks(c, checks).map((line) => indent(line))].join("\n")];
}

export function doctorView(c: Colors, { findings, message }: Diagnosis): string[] {
  const width = Math.max(...findings.map(({ name }) => name.length));
  const marks = { ok: c.green("✓"), warning: c.yellow("!"), problem: c.red("✗") };
  const lines = findings.map(
    ({ name, status, detail }) =>
      `${marks[status]} ${name.padEnd(width)}  ${indent(detail, " ".repeat(width + 4)).trimStart()}`,
  );
  return [lines.join("\n"), message];
}
