// Reads the tool calls that an agent announces or asks about. Any field may be missing, or have the wrong type.

import { resolve } from "node:path";
import { quote } from "shlex";
import { type Fields, isRecord, optionalText } from "../hooks/fields.js";
import type { FileChange } from "./dialect.js";

const writingKinds = ["edit", "delete", "move"];
const readingKinds = ["read", "search", "think"];
const pathKeys = ["file_path", "filePath", "filepath", "path"];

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

export function isWriting(call: Fields): boolean {
  return writingKinds.includes(String(call.kind));
}

export function isReading(call: Fields): boolean {
  return readingKinds.includes(String(call.kind));
}

function pathsOf(call: Fields): string[] {
  const located = recordsIn(call.locations).flatMap((location) => optionalText(location, "path") || []);
  const given = firstText(recordOf(call.rawInput), pathKeys);
  return located.length > 0 || !given ? located : [given];
}

function diffsOf(call: Fields): FileChange[] {
  return recordsIn(call.content).flatMap((part) => {
    const path = part.type === "diff" && optionalText(part, "path");
    return path ? [{ path, oldText: optionalText(part, "oldText"), content: optionalText(part, "newText") }] : [];
  });
}

/** The files that a call would change, with their new text where the call shows it. */
export function changesOf(call: Fields, workspace: string): FileChange[] {
  const diffs = diffsOf(call);
  const hasDiff = (path: string) => diffs.some((diff) => resolve(workspace, diff.path) === resolve(workspace, path));
  const others = isWriting(call) ? pathsOf(call).filter((path) => !hasDiff(path)) : [];
  if (call.kind === "delete")
    return [...diffs.map(({ path }) => path), ...others].map((path) => ({ path, deletes: true }));
  const input = call.kind === "edit" && others.length === 1 ? recordOf(call.rawInput) : {};
  const oldText = firstText(input, ["old_string", "oldString"]);
  const content = firstText(input, oldText ? ["new_string", "newString"] : ["content"]);
  return [...diffs, ...others.map((path) => ({ path, oldText, content }))];
}

/** The shell command of a call. Some agents give it only as the title. */
export function commandOf(call: Fields): string | undefined {
  if (call.kind !== "execute") return undefined;
  const { command } = recordOf(call.rawInput);
  if (Array.isArray(command)) return command.map((word) => quote(String(word))).join(" ");
  return (typeof command === "string" && command) || optionalText(call, "title");
}

/** The tool and its main argument, for the log. */
export function describeCall(call: Fields): { tool: string; subject?: string } {
  const [kind, title] = [optionalText(call, "kind"), optionalText(call, "title")];
  const subject = commandOf(call) ?? pathsOf(call)[0] ?? diffsOf(call)[0]?.path;
  return kind && subject ? { tool: kind, subject } : { tool: title ?? kind ?? "tool", subject };
}
