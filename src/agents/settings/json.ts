// Helpers for CLIs whose JSON settings have `hooks` and `mcpServers`, such as Claude Code and Gemini.
import type { Dialect } from "../dialect.js";
import { isRecord } from "../hooks/fields.js";
import type { JsonDocument } from "./json-edit.js";
import { hookGroups, isAmbitHook } from "./registration.js";

export function addHooks(settings: JsonDocument, dialect: Dialect, ambit: string[]): void {
  for (const [event, [group]] of Object.entries(hookGroups(dialect, ambit)))
    settings.include(["hooks", event], group, isAmbitHook);
}

export function removeHooks(settings: JsonDocument): void {
  const hooks = settings.get(["hooks"]);
  for (const event of isRecord(hooks) ? Object.keys(hooks) : []) settings.exclude(["hooks", event], isAmbitHook);
}

const server = ["mcpServers", "ambit"];

/** Marks a server as added by Ambit. It goes in `env`, the only field in which these CLIs accept unknown keys. */
const serverMark = [...server, "env", "AMBIT_INIT"];

/** Adds Ambit's MCP server, unless the user has already set up a server with that name. */
export function addServer(settings: JsonDocument, definition: object): void {
  if (settings.get(server) && !settings.get(serverMark)) return;
  for (const [key, value] of Object.entries(definition)) settings.set([...server, key], value);
  settings.set(serverMark, "1");
}

export function removeServer(settings: JsonDocument): void {
  if (settings.get(serverMark)) settings.delete(server);
}

/** A list to which Ambit adds one member. Members cannot be marked, so Ambit also stores the value at `recordedAt`. */
export interface ListEntry {
  list: string[];
  recordedAt: string[];
}

export function addEntry(settings: JsonDocument, entry: ListEntry, value: string): void {
  if (settings.get(entry.recordedAt) !== value) removeEntry(settings, entry);
  const members = settings.get(entry.list);
  if (Array.isArray(members) && members.includes(value)) return;
  settings.include(entry.list, value);
  settings.set(entry.recordedAt, value);
}

export function removeEntry(settings: JsonDocument, { list, recordedAt }: ListEntry): void {
  const added = settings.get(recordedAt);
  settings.exclude(list, (member) => member === added);
  settings.delete(recordedAt);
}
