// Reads the tool calls that an agent announces or asks about. Any field may be missing, or have the wrong type.

import { isAbsolute, resolve } from "node:path";
import { quote } from "shlex";
import { type Fields, isRecord, optionalText } from "../hooks/fields.js";
import type { FileChange } from "./dialect.js";

const writingKinds = ["edit", "delete", "move"];
const readingKinds = ["read", "search", "think"];
/** The protocol does not define a tool's raw input. These are the usual names in it. */
const pathKey = /^((file|absolute|target)_?path|(target_?)?file|path)s?$/i;
const moveKey = /^(source|src|from|old|destination|dest|dst|to|new|target)(_?(path|file))?$/i;
const newTextKeys = ["content", "new_string", "newString"];

export function recordOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function recordsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function firstText(fields: Fields, keys: string[]): string | undefined {
  return keys.map((key) => optionalText(fields, key)).find((text) => text !== undefined);
}

/** An update has only the fields that changed. An empty one never hides what the call was already known to do. */
export function withUpdate(call: Fields, update: Fields): Fields {
  const says = (key: string, value: unknown) =>
    value !== null && !(Array.isArray(value) && value.length === 0) && !(key === "kind" && value === "other");
  return { ...call, ...Object.fromEntries(Object.entries(update).filter(([key, value]) => says(key, value))) };
}

function inputPaths({ kind, rawInput }: Fields): string[] {
  return Object.entries(recordOf(rawInput))
    .flatMap(([key, value]) => (pathKey.test(key) || (kind === "move" && moveKey.test(key)) ? value : []))
    .filter((path): path is string => typeof path === "string" && path !== "");
}

/** A call need not have a kind. A relative path then proves nothing, because an MCP tool may mean one on a server. */
function kindOf(call: Fields): string | undefined {
  const [kind, input] = [optionalText(call, "kind"), recordOf(call.rawInput)];
  if (kind) return kind;
  const namesFile = inputPaths(call).some(isAbsolute) || recordsIn(call.locations).length > 0;
  if (namesFile && firstText(input, newTextKeys) !== undefined) return "edit";
  return input.command ? "execute" : undefined;
}

export function isReading(call: Fields): boolean {
  return readingKinds.includes(String(call.kind));
}

function pathsOf(call: Fields): string[] {
  const located = recordsIn(call.locations).flatMap((location) => optionalText(location, "path") || []);
  // The location of a move may be only one of its ends.
  return located.length > 0 && call.kind !== "move" ? located : [...new Set([...located, ...inputPaths(call)])];
}

function diffsOf(call: Fields): FileChange[] {
  return recordsIn(call.content).flatMap((part) => {
    const path = part.type === "diff" && optionalText(part, "path");
    return path ? [{ path, oldText: optionalText(part, "oldText"), content: optionalText(part, "newText") }] : [];
  });
}

/** The files that a call would change, with their new text where the call shows it. */
export function changesOf(call: Fields, workspace: string): FileChange[] {
  const [kind = "", diffs] = [kindOf(call), diffsOf(call)];
  const hasDiff = (path: string) => diffs.some((diff) => resolve(workspace, diff.path) === resolve(workspace, path));
  const others = writingKinds.includes(kind) ? pathsOf(call).filter((path) => !hasDiff(path)) : [];
  if (kind === "delete") return [...diffs.map(({ path }) => path), ...others].map((path) => ({ path, deletes: true }));
  const input = kind === "edit" && others.length === 1 ? recordOf(call.rawInput) : {};
  const oldText = firstText(input, ["old_string", "oldString"]);
  const content = firstText(input, oldText ? ["new_string", "newString"] : ["content"]);
  return [...diffs, ...others.map((path) => ({ path, oldText, content }))];
}

/** The shell command of a call. Some agents give it only as the title. */
export function commandOf(call: Fields): string | undefined {
  if (kindOf(call) !== "execute") return undefined;
  const { command } = recordOf(call.rawInput);
  if (Array.isArray(command)) return command.map((word) => quote(String(word))).join(" ");
  return (typeof command === "string" && command) || optionalText(call, "title");
}

/** The tool and its main argument, for the log. */
export function describeCall(call: Fields): { tool: string; subject?: string } {
  const [kind, title] = [kindOf(call), optionalText(call, "title")];
  const subject = commandOf(call) ?? pathsOf(call)[0] ?? diffsOf(call)[0]?.path;
  return kind && subject ? { tool: kind, subject } : { tool: title ?? kind ?? "tool", subject };
}
