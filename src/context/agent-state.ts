import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { attempt } from "../base/attempt.js";
import { isWithin } from "../base/files.js";

const home = (env: NodeJS.ProcessEnv) => env.HOME || homedir();

const xdgFolders = {
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  XDG_CACHE_HOME: ".cache",
  XDG_CONFIG_HOME: ".config",
};

/** The files and folders in which each built-in agent's CLI keeps its own state. Some may not exist. */
export const agentState = {
  claude: (env) =>
    env.CLAUDE_CONFIG_DIR ? [env.CLAUDE_CONFIG_DIR] : [".claude", ".claude.json"].map((name) => join(home(env), name)),
  codex: (env) => [env.CODEX_HOME || join(home(env), ".codex")],
  gemini: (env) => [join(env.GEMINI_CLI_HOME || home(env), ".gemini")],
  opencode: (env) =>
    Object.entries(xdgFolders).map(([name, fallback]) => join(env[name] || join(home(env), fallback), "opencode")),
} satisfies Record<string, (env: NodeJS.ProcessEnv) => string[]>;

/**
 * Returns a test for whether a path is any CLI's own state, or a backup or lock beside its state file. If `cared`
 * lies inside such state, what is in it counts as the user's all the same.
 */
export function agentStateTest(env: NodeJS.ProcessEnv, cared: string): (path: string) => boolean {
  const homes = [env, { ...env, HOME: attempt(() => realpathSync(home(env))) }];
  const named = homes.flatMap((it) => Object.values(agentState).flatMap((placesOf) => placesOf(it)));
  const places = [
    ...new Set(named.flatMap((place) => [resolve(place), attempt(() => realpathSync(place)) ?? []].flat())),
  ];
  return (path) =>
    places.some(
      (place) =>
        path.startsWith(place) &&
        (isWithin(place, path) || (place.endsWith(".json") && path[place.length] === ".")) &&
        !(isWithin(place, cared) && isWithin(cared, path)),
    );
}
