import { stripVTControlCharacters } from "node:util";
import type { Denial } from "../adapter.js";

const toolError = /codex_core::tools::router\S*: error=(.*)/g;
const refusal = /^patch rejected|blocked by PreToolUse hook|Rejected\(|reject command|requires approval/;

/** Codex leaves a refused call out of its events, and only logs the reason. */
export function deniedCalls(stderr: string): Denial[] {
  return [...stripVTControlCharacters(stderr).matchAll(toolError)]
    .map(([, reason = ""]) => reason)
    .filter((reason) => refusal.test(reason))
    .map((reason) => {
      const command = /Rejected\(\\?"(.*?)\\?"\)" }$/.exec(reason)?.[1];
      const call = reason.startsWith("patch") ? "an edit" : command ? "a command" : "a tool call";
      return { call, reason: command ?? reason };
    });
}
