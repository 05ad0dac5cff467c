import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { namesIn, readText, statOf } from "../../base/files.js";
import type { TurnSpec } from "../adapter.js";
import { isRecord } from "../hooks/fields.js";
import { homeOf, scratchFile } from "../launch.js";
import { parseSettings } from "../settings/json-edit.js";

export function userHome(env: NodeJS.ProcessEnv): string {
  return env.GEMINI_CLI_HOME || homeOf(env);
}

const joined = new Set(["hooks", "environmentVariableRedaction"]);

/** Objects are merged, and only the lists of hooks and of allowed variables are joined. */
function merged(user: unknown, ours: unknown, joinLists = false): unknown {
  if (joinLists && Array.isArray(user) && Array.isArray(ours)) return [...user, ...ours];
  if (!isRecord(user) || !isRecord(ours)) return ours;
  const added = Object.keys(ours).map((key) => [key, merged(user[key], ours[key], joinLists || joined.has(key))]);
  return { ...user, ...Object.fromEntries(added) };
}

/**
 * Gemini has no flag for hooks or servers, so a turn gets a home of its own. It links to the user's login, memory
 * and extensions, and holds a copy of their settings with `settings` laid over it.
 */
export function turnHome(spec: TurnSpec, settings: object): string {
  const [from, home] = [userHome(spec.env), join(spec.scratch, "gemini-home")];
  const file = join(from, ".gemini", "settings.json");
  const users = parseSettings(file, readText(file) ?? "");
  mkdirSync(join(home, ".gemini"), { recursive: true });
  const own = namesIn(join(from, ".gemini")).filter((name) => !name.startsWith("settings.json"));
  for (const name of [".agents", ".env", ...own.map((name) => join(".gemini", name))]) {
    if (statOf(join(from, name)) && !statOf(join(home, name))) symlinkSync(join(from, name), join(home, name));
  }
  scratchFile(spec, "gemini-home/.gemini/settings.json", merged(users, settings) as object);
  return home;
}
