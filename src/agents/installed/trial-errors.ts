import { stripVTControlCharacters } from "node:util";
import { UserError } from "../../base/errors.js";
import { describeExit, type RunResult } from "../../base/spawn.js";
import { shorten } from "../../base/words.js";

export function didNotStart(name: string, result: RunResult): UserError {
  const lines = stripVTControlCharacters(result.output).trim().split("\n");
  const why = shorten(lines.slice(-3).join(" "), 300);
  return new UserError("no-agent", `${name} ${describeExit(result)}${why ? `: ${why}` : "."}`, [
    `Check that \`${name}\` starts in this folder without Ambit, and that it is up to date.`,
  ]);
}

export function didNotAnswer(name: string, timeoutMs: number): UserError {
  return new UserError("no-agent", `${name} did not answer within ${timeoutMs / 1000} seconds, and was stopped.`, [
    `Start \`${name}\` in this folder yourself. It may wait for an answer, an update or the network.`,
  ]);
}

export function guardIsOff(name: string, remedy: string): UserError {
  return new UserError("no-guard", `${name} did not run the write guard, so nothing stops an edit outside a claim.`, [
    remedy,
  ]);
}
