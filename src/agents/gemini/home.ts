import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readText, statOf } from "../../base/files.js";
import type { TurnSpec } from "../adapter.js";
import { isRecord } from "../hooks/fields.js";
import { homeOf, scratchFile } from "../launch.js";
import { parseSettings } from "../settings/json-edit.js";

export function userHome(env: NodeJS.ProcessEnv): string {
  return env.GEMINI_CLI_HOME || homeOf(env);
}

const concatenatedKeys = new Set(["hooks", "environmentVariableRedaction"]);

/** Merges objects. Ambit's lists replace the user's, except for hooks and allowed variables, which are concatenated. */
function mergeSettings(user: unknown, ours: unknown, joinLists = false): unknown {
  if (joinLists && Array.isArray(user) && Array.isArray(ours)) return [...user, ...ours];
  if (!isRecord(user) || !isRecord(ours)) return ours;
  const added = Object.keys(ours).map((key) => [
    key,
    mergeSettings(user[key], ours[key], joinLists || concatenatedKeys.has(key)),
  ]);
  return { ...user, ...Object.fromEntries(added) };
}

/**
 * Creates a home folder for one turn, because Gemini has no flag for hooks or MCP servers. The folder links to the
 * user's login, memory and extensions, and has a copy of the user's settings merged with `settings`.
 */
export function turnHome(spec: TurnSpec, settings: object): string {
  const [from, home] = [userHome(spec.env), join(spec.scratch, "gemini-home")];
  const file = join(from, ".gemini", "settings.json");
  const userSettings = parseSettings(file, readText(file) ?? "");
  mkdirSync(join(home, ".gemini"), { recursive: true });
  // Conversations are kept there, and must outlive this home.
  if (spec.purpose === "work") mkdirSync(join(from, ".gemini", "tmp"), { recursive: true });
  const linkedNames = listFolder(join(from, ".gemini")).filter((name) => !name.startsWith("settings.json"));
  for (const name of [".agents", ".env", ...linkedNames.map((name) => join(".gemini", name))]) {
    if (statOf(join(from, name)) && !statOf(join(home, name))) symlinkSync(join(from, name), join(home, name));
  }
  scratchFile(spec, "gemini-home/.gemini/settings.json", mergeSettings(userSettings, settings) as object);
  return home;
}

/** Finds the file of a conversation, in whichever folder it took place. Its name has the start of the id. */
export function conversationFile(env: NodeJS.ProcessEnv, id: string): string | undefined {
  const projects = join(userHome(env), ".gemini", "tmp");
  return listFolder(projects)
    .map((project) => join(projects, project, "chats"))
    .flatMap((chats) => listFolder(chats).map((name) => join(chats, name)))
    .filter((file) => file.endsWith(`-${id.slice(0, 8)}.jsonl`))
    .sort((a, b) => (statOf(b)?.size ?? 0) - (statOf(a)?.size ?? 0))[0];
}
