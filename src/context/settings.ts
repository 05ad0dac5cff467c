import { UserError } from "../base/errors.js";
import { type Config, configFile, defaultConfig } from "../config/config.js";
import type { Git } from "../git/git.js";
import { lookUp } from "../git/objects.js";
import { isOn } from "../git/repository.js";
import { rootChangelog } from "../scope/defaults.js";
import { fileRegion, type Place, parseRegions, pathsToLookUp, type Tracked } from "../scope/parse.js";
import type { PathRules, Region } from "../scope/region.js";
import type { ConfigSource } from "./config-source.js";
import type { Repo } from "./repo.js";

/** What `ambit.toml` says, and the rules for paths that follow from it. */
export interface Settings {
  config: Config;
  rules: PathRules;
  /** The branch that these settings gate. */
  target?: string;
  /** Absent if there is no file. */
  source?: ConfigSource;
  /** In a team, where the gate is that of the remote's target: the settings of this clone alone. */
  own?: Settings;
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

/** An error names the file in full, unless it is the one in the caller's checkout. */
export function settingsFrom(repo: Repo, source: ConfigSource): Promise<Settings> {
  return parseSettings(repo, source).catch((error) => {
    if (!(error instanceof UserError) || source.checkout === repo.checkout) throw error;
    throw new UserError(error.code, error.message, [`It was read from ${source.name}.`, ...error.hints]);
  });
}

async function parseSettings(repo: Repo, source: ConfigSource): Promise<Settings> {
  const { text, commit } = source;
  const defaults = defaultSettings(repo);
  const config = (await import("../config/parse.js")).parseConfig(text);
  const [open, guarded] = await Promise.all([
    config.openPaths ? configuredRegions(repo, "open_paths", config.openPaths, commit) : defaults.rules.open,
    configuredRegions(repo, "protected_paths", config.protectedPaths, commit),
    ...(config.checks ?? []).map(({ name, paths = [] }) =>
      configuredRegions(repo, `checks.${name}.paths`, paths, commit),
    ),
  ]);
  return {
    source,
    config: { ...config, push: config.push || defaults.config.push },
    rules: { ...defaults.rules, open, protected: [...defaults.rules.protected, ...guarded] },
  };
}

/** The remote whose branch is the target, if that is not the local one. */
export function remoteOf({ repo, settings }: { repo: Repo; settings: Settings }, branch: string): string | undefined {
  const { location, team } = repo;
  const { config } = settings;
  if (team?.remote) return team.remote;
  if (!config.push) return undefined;
  const upstream = location.settings.get(`branch.${branch}.remote`);
  return upstream && upstream !== "." ? upstream : "origin";
}
