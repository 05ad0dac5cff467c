import type { Status } from "../../model/outcome.js";
import { baseText } from "../output/stack-tree.js";
import { clip } from "./columns.js";
import { costText, type Row, rowsOf } from "./frame.js";

function describeRow({ group, text, commands, task, tree }: Row): string {
  const cost = costText(task?.spent.costUsd);
  const needs = group === "Needs you";
  return [
    `${needs ? "needs you: " : ""}${text}`,
    ...(tree?.parents.length ? [baseText(tree)] : []),
    ...(cost ? [cost] : []),
    ...commands,
  ].join(" · ");
}

/** Turns each status into a plain line for every row that differs from the status before. */
export class ChangeLines {
  private printed?: Map<string, string>;

  linesFor(status: Status, now = new Date()): string[] {
    const rows = rowsOf(status);
    const before = this.printed;
    const printed = new Map(rows.map((row) => [row.id, clip(`${row.name}  ${describeRow(row)}`, Infinity)]));
    this.printed = printed;
    if (!before && rows.length === 0) return [status.message];
    const time = now.toTimeString().slice(0, 8);
    return [...printed].filter(([id, line]) => before?.get(id) !== line).map(([, line]) => `${time}  ${line}`);
  }
}
