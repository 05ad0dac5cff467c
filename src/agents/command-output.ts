import { stripVTControlCharacters } from "node:util";
import { redact } from "../base/redact.js";
import { describeExit, type RunResult } from "../base/spawn.js";
import type { TurnReport } from "./adapter.js";
import { accountLimit, resetTimeIn } from "./usage-limit.js";

const maxKeptLength = 100_000;
const closingLines = 20;

/** Reads the output of an agent that is a plain command. Its closing words are the end of its stdout. */
export function commandReader() {
  let stdout = "";
  return {
    onRaw(stream: "stdout" | "stderr", chunk: string) {
      if (stream === "stdout") stdout = (stdout + chunk).slice(-maxKeptLength);
    },
    end(result: RunResult): TurnReport {
      // A secret may span many lines, so it is removed before they are cut.
      const lastLines = redact(stdout).trimEnd().split("\n").slice(-closingLines).join("\n") || undefined;
      if (result.code === 0) return { lastLines };
      const closing = stripVTControlCharacters(result.output.slice(-2000)).trim().split("\n").slice(-3).join("\n");
      const resetsAt = !result.signal && accountLimit.test(closing) ? resetTimeIn(closing) : undefined;
      return { lastLines, resetsAt, failure: resetsAt ? "reached a usage limit" : describeExit(result) };
    },
  };
}
