import type { LogEntry } from "../../model/outcome.js";
import type { Colors } from "../output/terminal.js";

/** An entry as lines of text, each with a mark for who spoke. With `isNamed`, each begins with the task's name. */
export function logLines(c: Colors, { kind, text, task, name = task }: LogEntry, isNamed: boolean): string {
  const styles = {
    person: (line: string) => c.bold(`> ${line}`),
    agent: (line: string) => line,
    tool: (line: string) => c.cyan(`  → ${line}`),
    output: (line: string) => `  ${c.dim("│")} ${line}`,
    event: (line: string) => c.dim(`── ${line}`),
  };
  const prefix = isNamed ? `${c.magenta(`[${name}]`)} ` : "";
  return text
    .split("\n")
    .map((line) => `${prefix}${styles[kind](line)}\n`)
    .join("");
}
