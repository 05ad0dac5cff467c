import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { type Config, configFile, defaultConfig } from "../config/config.js";
import type { Git } from "../git/git.js";
import { lookUp } from "../git/objects.js";
import { isOn } from "../git/repository.js";
import { rootChangelog } from "../scope/defaults.js";
import { fileRegion, type Place, parseRegions, pathsToLookUp, type Tracked } from "../scope/parse.js";
import type { PathRules, Region } from "../scope/region.js";
import type { Repo } from "./repo.js";

/** What `ambit.toml` says, and the rules for paths that follow from it. */
export interface Settings {
  config: Config;
  rules: PathRules;
}

/** Which of the paths that these lists of patterns name exist in a commit. */
export async function trackedIn(git: Git, commit: string, lists: string[][], place: Place): Promise<Tracked> {
  const paths = lists.flatMap((patterns) => pathsToLookUp(patterns, place)).filter((path) => !/^\.\.?\//.test(path));
  const found = await lookUp(
    git,
    paths.map((path) => `${commit}:${path}`),
  );
  return new Map(
    paths.flatMap((path, i) => (found[i] ? [[path, found[i].type === "blob" ? "file" : "directory"]] : [])),
  );
}

/** A list of patterns from `ambit.toml`. */
export async function configuredRegions(
  repo: Repo,
  key: string,
  patterns: string[],
  commit: string,
): Promise<Region[]> {
  const place = { root: repo.checkout, cwd: "" };
  try {
    return parseRegions(patterns, place, await trackedIn(repo.git, commit, [patterns], place));
  } catch (error) {
    throw error instanceof UserError
      ? new UserError("bad-config", `${configFile}: ${key}: ${error.message}`, error.hints)
      : error;
  }
}

export function defaultSettings({ location, team }: Repo): Settings {
  const ignoreCase = isOn(location.settings, "core.ignorecase");
  const config = { ...defaultConfig, push: team?.remote !== undefined };
  return { config, rules: { ignoreCase, open: rootChangelog, protected: [fileRegion(configFile)] } };
}

/** A file that is there but unreadable, such as a broken link, must not pass for a project without checks. */
export function readConfigFile(checkout: string): string | undefined {
  const file = join(checkout, configFile);
  if (!statOf(file)) return undefined;
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new UserError("bad-config", `${configFile} cannot be read: ${messageOf(error)}`, [
      "Make it a file that you may read, or remove it.",
    ]);
  }
}

/** Reads `ambit.toml` from the user's checkout, never from a workspace, so that no task can weaken its own gate. */
export async function readSettings(repo: Repo): Promise<Settings> {
  const source = readConfigFile(repo.checkout);
  return source === undefined ? defaultSettings(repo) : settingsFrom(repo, source, "HEAD");
}

/** `commit` tells which of its patterns name folders. */
export async function settingsFrom(repo: Repo, source: string, commit: string): Promise<Settings> {
  const defaults = defaultSettings(repo);
  const config = (await import("../config/parse.js")).parseConfig(source);
  const [open, guarded] = await Promise.all([
    config.openPaths ? configuredRegions(repo, "open_paths", config.openPaths, commit) : defaults.rules.open,
    configuredRegions(repo, "protected_paths", config.protectedPaths, commit),
    ...(config.checks ?? []).map(({ name, paths = [] }) =>
      configuredRegions(repo, `checks.${name}.paths`, paths, commit),
    ),
  ]);
  return {
    config: { ...config, push: config.push || defaults.config.push },
    rules: { ...defaults.rules, open, protected: [...defaults.rules.protected, ...guarded] },
  };
}
