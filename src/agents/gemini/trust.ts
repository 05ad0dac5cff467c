import { dirname, join } from "node:path";
import { isWithin, readText } from "../../base/files.js";
import type { TurnSpec } from "../adapter.js";
import { parseSettings } from "../settings/json-edit.js";
import { userHome } from "./home.js";

/** Whether the user has told Gemini not to trust the workspace or its repository. The longest rule decides. */
export function isDistrusted({ env, workspace, writable = [] }: TurnSpec): boolean {
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(userHome(env), ".gemini", "trustedFolders.json");
  const rules = Object.entries(parseSettings(file, readText(file) ?? "")).sort(([a], [b]) => b.length - a.length);
  const levelOf = (path: string) =>
    rules.find(([folder, level]) => isWithin(level === "TRUST_PARENT" ? dirname(folder) : folder, path))?.[1];
  // Git's objects are among the writable folders, and they are in the repository.
  return [workspace, ...writable].some((path) => levelOf(path) === "DO_NOT_TRUST");
}
