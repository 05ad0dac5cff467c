import type { CheckResult } from "../model/outcome.js";
import type { Task } from "../model/task.js";
import { describeRegion } from "../scope/describe.js";
import { evidenceList } from "./evidence.js";
import { codeBlock, inlineCode, plainTitle } from "./markdown.js";

export function pullTitle(commitMessage: string): string {
  return plainTitle(commitMessage.split("\n")[0] ?? "");
}

const [opening, closing] = ["<!-- ambit-task -->", "<!-- /ambit-task -->"];

/** Replaces Ambit's part of a description, and keeps the text that people wrote around it. */
export function withOwnPart(description: string, own: string): string {
  const [start, end] = [description.indexOf(opening), description.lastIndexOf(closing)];
  if (start < 0 || end < start) return `${description}\n\n${own}`.trimStart();
  return description.slice(0, start) + own + description.slice(end + closing.length);
}

/** Ambit's part of a pull request's description. `checked` names the commits that the checks ran on. */
export function pullBody(
  { id, intent, handOvers, scope, holder }: Task,
  checks: CheckResult[],
  checked: string,
): string {
  const intents = [intent, ...handOvers.filter(({ given }) => given).map((handOver) => `Also: ${handOver.intent}`)];
  return [
    opening,
    "### Intent",
    codeBlock(intents.join("\n\n"), 20_000),
    "### Scope",
    codeBlock(scope.map((entry) => `${entry.mode} ${describeRegion(entry)}`).join("\n")),
    "### Evidence",
    `For ${checked}:`,
    evidenceList(checks),
    `Ambit task ${inlineCode(id)}, by ${inlineCode(holder)}. Ambit rewrites this part when the task adds to it.`,
    closing,
  ].join("\n\n");
}
