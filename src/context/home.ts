import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { currentEnvironment } from "../base/environment.js";
import { realPath, statOf } from "../base/files.js";

/**
 * Ambit's folder for the worktrees of all repositories. By default its path has no hidden folder, because file servers
 * and globs skip such paths, and tests that pass in a checkout would then fail in a worktree.
 */
export function ambitHome(): string {
  return realPath(chosenHome());
}

function chosenHome(): string {
  const { AMBIT_HOME, XDG_STATE_HOME } = currentEnvironment();
  if (AMBIT_HOME) return resolve(AMBIT_HOME);
  const state = resolve(XDG_STATE_HOME || join(homedir(), ".local", "state"), "ambit");
  // Keep using this folder if it already exists, because agents' project settings refer to it.
  if (statOf(state) || !hiddenPart(state)) return state;
  return join(homedir(), "ambit-workspaces");
}

/** The first folder of an absolute path whose name starts with a dot. */
export function hiddenPart(path: string): string | undefined {
  return path.split(sep).find((name) => name.startsWith("."));
}
