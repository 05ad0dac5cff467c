import { count } from "../../base/words.js";
import type { CardSummary, Status, TaskSummary } from "../../model/outcome.js";
import { activityText, elapsedText } from "../output/activity.js";
import { baseText, stackTree, type TreeRow } from "../output/stack-tree.js";
import type { Colors } from "../output/terminal.js";
import { cell, clip, widthOf } from "./columns.js";

export interface Size {
  columns: number;
  rows: number;
}

/** A task, or a card that holds none, as one row of the view. */
export interface Row {
  id: string;
  name: string;
  group: (typeof groups)[number];
  /** The heading that it is shown under. A stack stays together, in the group of its most urgent task. */
  section: Row["group"];
  tree?: TreeRow;
  text: string;
  commands: string[];
  task?: TaskSummary;
}

const groups = ["Needs you", "Running", "Waiting", "Ended"] as const;
const maxNameWidth = 20;

function taskRow(tree: TreeRow, showsTarget: boolean): Row {
  const { task } = tree;
  const { id, name = id, activity, needs, waitsFor, phase, target } = task;
  const group = needs ? "Needs you" : !activity ? "Ended" : waitsFor?.length ? "Waiting" : "Running";
  const doing = activity ? activityText(task) : `${phase}${phase === "landed" ? " " : ", "}${task.state}`;
  const commands = (needs ?? []).map(({ command }) => command);
  return { id, name, group, section: group, tree, text: showsTarget ? `[${target}] ${doing}` : doing, commands, task };
}

function cardRow({ id, title, notes, kind }: CardSummary): Row {
  return {
    id,
    name: id,
    group: "Needs you",
    section: "Needs you",
    text: title ?? notes[0] ?? kind,
    commands: [`ambit cards show ${id}`],
  };
}

function targetsOf({ tasks }: Status): string[] {
  const open = tasks.filter(({ activity }) => activity);
  return [...new Set((open.length > 0 ? open : tasks).map(({ target }) => target))];
}

/** The rows of a status, in the order in which they matter. */
export function rowsOf(status: Status): Row[] {
  const showsTarget = targetsOf(status).length > 1;
  const waiting = new Set(status.tasks.filter(({ needs }) => needs).map(({ id }) => id));
  const cards = status.cards.filter(({ state, task = "" }) => state === "blocked" && !waiting.has(task));
  const rows = [...stackTree(status.tasks).map((tree) => taskRow(tree, showsTarget)), ...cards.map(cardRow)];
  const stackOf = ({ id, tree }: Row) => tree?.root.id ?? id;
  const sections = new Map<string, Row["group"]>();
  for (const group of groups.toReversed())
    for (const row of rows) if (row.group === group) sections.set(stackOf(row), group);
  return groups.flatMap((section) =>
    rows.filter((row) => sections.get(stackOf(row)) === section).map((row) => ({ ...row, section })),
  );
}

export function costText(costUsd: number | undefined): string {
  if (costUsd === undefined) return "";
  return costUsd > 0 && costUsd < 0.005 ? "<$0.01" : `$${costUsd.toFixed(costUsd < 100 ? 2 : 0)}`;
}

/** A command is never cut short. One that does not fit is left out, and the task's id is tried in place of its name. */
function commandLine({ commands, name, id }: Row, width: number): string {
  const byId = commands.map((command) =>
    command
      .split(" ")
      .map((word, at) => (at === 2 && word === name ? id : word))
      .join(" "),
  );
  const choices = [commands, ...(name === id ? [] : [byId]), commands.slice(0, 1)].map((list) => list.join("  ·  "));
  return choices.find((text) => widthOf(text) <= width) ?? clip(`ambit show ${id}`, width);
}

function rowLines(
  c: Colors,
  row: Row,
  next: Row | undefined,
  nameWidth: number,
  columns: number,
  now: number,
): string[] {
  const { name, group, task, tree } = row;
  // In a narrow terminal, the name matters more than the tree.
  const fits = tree !== undefined && tree.branch.length <= Math.max(0, nameWidth - 4);
  const { branch = "", guide = "" } = fits ? tree : {};
  const text = tree?.parents.length && !(fits && tree.isDrawnInFull) ? `[${baseText(tree)}] ${row.text}` : row.text;
  const margin = guide + ((next?.tree?.guide.length ?? 0) > (tree?.guide.length ?? 0) ? "│ " : "  ");
  const figures = `${(task?.activity ? elapsedText(task.activity, now) : "").padStart(4)} ${costText(task?.spent.costUsd).padStart(6)}`;
  const tail = columns >= 50 ? ` ${figures}` : "";
  const doing = cell(text, columns - nameWidth - 4 - tail.length);
  const paint = group === "Ended" || group === "Waiting" ? c.dim : String;
  const first = `  ${branch}${c.bold(cell(name, nameWidth - branch.length))}  ${paint(doing)}${c.dim(tail)}`;
  return group === "Needs you"
    ? [first, `  ${margin}${c.cyan(commandLine(row, columns - 2 - margin.length))}`]
    : [first];
}

function headline(status: Status, rows: Row[]): string {
  const amount = (group: Row["group"]) => rows.filter((row) => row.group === group).length;
  const [needs, running, waiting] = [amount("Needs you"), amount("Running"), amount("Waiting")];
  const [targets, cost] = [targetsOf(status), costText(status.totals.costUsd)];
  return [
    targets.length > 1 ? count(targets.length, "target") : targets[0],
    needs > 0 && `${needs} need${needs === 1 ? "s" : ""} you`,
    `${running} running`,
    waiting > 0 && `${waiting} waiting`,
    cost && `${cost} in this repository`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The lines of the view, which fit the terminal. What does not fit is counted, and the last groups give way first. */
export function frameOf(c: Colors, status: Status, { columns, rows: height }: Size, now: number): string[] {
  const rows = rowsOf(status);
  if (rows.length === 0) return [clip('No tasks yet. Start one with: ambit start "What to do"', columns)];
  const longest = rows.reduce(
    (width, { name, tree }) =>
      Math.max(width, Math.max(widthOf(name), tree?.branch ? 4 : 0) + (tree?.branch.length ?? 0)),
    0,
  );
  const nameWidth = Math.min(longest, maxNameWidth, Math.floor(columns / 4));
  const lines = [c.bold(clip(headline(status, rows), columns))];
  for (const [index, row] of rows.entries()) {
    const paint = row.section === "Needs you" ? c.yellow : c.dim;
    const title = row.section === rows[index - 1]?.section ? [] : ["", paint(clip(row.section, columns))];
    const block = [...title, ...rowLines(c, row, rows[index + 1], nameWidth, columns, now)];
    if (lines.length + block.length > height - (index < rows.length - 1 ? 1 : 0))
      return [...lines, c.dim(clip(`… and ${rows.length - index} more: ambit status`, columns))].slice(0, height);
    lines.push(...block);
  }
  return lines;
}
