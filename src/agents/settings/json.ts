// What the JSON settings of Claude Code and Gemini have in common.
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

/** Marks a server as added by Ambit, in the one field where both CLIs allow something unknown. */
const serverMark = [...server, "env", "AMBIT_INIT"];

/** A server of this name that the user set up stays as it is. */
export function addServer(settings: JsonDocument, definition: object): void {
  if (settings.get(server) && !settings.get(serverMark)) return;
  for (const [key, value] of Object.entries(definition)) settings.set([...server, key], value);
  settings.set(serverMark, "1");
}

export function removeServer(settings: JsonDocument): void {
  if (settings.get(serverMark)) settings.delete(server);
}

/** A list's members cannot be marked, so one that Ambit adds is also noted at `receipt`. */
export interface ListEntry {
  list: string[];
  receipt: string[];
}

export function addEntry(settings: JsonDocument, entry: ListEntry, value: string): void {
  if (settings.get(entry.receipt) !== value) removeEntry(settings, entry);
  const members = settings.get(entry.list);
  if (Array.isArray(members) && members.includes(value)) return;
  settings.include(entry.list, value);
  settings.set(entry.receipt, value);
}

export function removeEntry(settings: JsonDocument, { list, receipt }: ListEntry): void {
  const added = settings.get(receipt);
  settings.exclude(list, (member) => member === added);
  settings.delete(receipt);
}
