import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { statOf } from "../base/files.js";

/**
 * Ambit's folder for the worktrees of all repositories. By default no part of its path is hidden, since file servers
 * and globs pass over such paths, and tests that pass in a checkout then fail in a worktree.
 */
export function ambitHome(): string {
  const { AMBIT_HOME, XDG_STATE_HOME } = process.env;
  if (AMBIT_HOME) return resolve(AMBIT_HOME);
  const state = resolve(XDG_STATE_HOME || join(homedir(), ".local", "state"), "ambit");
  // Where it is in use it stays, since agents' project settings name it.
  if (statOf(state) || !hiddenPart(state)) return state;
  return join(homedir(), "ambit-workspaces");
}

/** The first folder of an absolute path whose name starts with a dot. */
export function hiddenPart(path: string): string | undefined {
  return path.split(sep).find((name) => name.startsWith("."));
}
