import { mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, join } from "node:path";
import { messageOf, UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { shortHash } from "../base/ids.js";
import type { ProcessId } from "../base/processes.js";
import { type Config, configFile, defaultConfig } from "../config/config.js";
import { Git } from "../git/git.js";
import { lookUp } from "../git/objects.js";
import { isOn, type Location, locate, mainWorktree } from "../git/repository.js";
import type { Actor, Progress } from "../model/outcome.js";
import { rootChangelog } from "../scope/defaults.js";
import { fileRegion, type Place, parseRegions, pathsToLookUp, type Tracked } from "../scope/parse.js";
import type { PathRules, Region } from "../scope/region.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { ambitHome } from "./home.js";
import { type Slot, slotAt } from "./slots.js";
import type { Team } from "./team.js";

/** A repository, as seen from where the caller stands. */
export interface Repository {
  location: Location;
  /** Where the caller's patterns start from. */
  place: Place;
  /** The user's own work tree, also when the caller stands in a workspace. */
  checkout: string;
  /** Git, run from `checkout`, so that no task's `.gitattributes` applies. */
  git: Git;
  /** The workspace that the caller stands in. */
  here?: Slot;
  /** Holds the store, logs and locks. */
  stateDir: string;
  /** Ambit's folder for all repositories, and this one's folder in it. */
  home: string;
  workspaces: string;
  store: Store;
  /** Set where the store is PostgreSQL. */
  team?: Team;
}

/** What one use case works with. */
export interface Project extends Repository {
  config: Config;
  rules: PathRules;
  actor: Actor;
  /** For an agent that the user started: its guarded session if that is known, and the tasks that it has claimed. */
  session?: { id?: string; process?: ProcessId; tasks: string[] };
  /** Acts for an agent that cannot open the store, on a socket. Gives the way to stop. */
  serveAgent(socket: string, task: string, workspace: string, confined: boolean): Promise<() => Promise<void>>;
  signal: AbortSignal;
  progress(event: Progress): void;
  /** Adds a side fact to the outcome. */
  note(text: string): void;
  transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
}

export type Settings = Pick<Project, "config" | "rules">;

export async function openRepository(cwd: string, { embedded = false } = {}): Promise<Repository> {
  // The store is loaded while git answers.
  const [location, { openEmbedded, openStore }] = await Promise.all([locate(cwd), import("./team.js")]);
  const here = slotAt({ path: location.top, gitDir: location.gitDir });
  const candidates = here ? [here.checkout, mainWorktree(location)?.path] : [location.top];
  const checkout = candidates.find((path) => path && statOf(join(path, ".git")));
  if (!checkout) {
    throw new UserError("no-checkout", "The checkout that this workspace came from is gone.", [
      "Run Ambit from a checkout of the repository.",
    ]);
  }
  const stateDir = join(location.commonDir, "ambit");
  mkdirSync(stateDir, { recursive: true });
  const [home, git] = [ambitHome(), new Git(checkout)];
  const name = basename(mainWorktree(location)?.path ?? location.commonDir).replace(/[^\w.-]/g, "-");
  const fingerprint = shortHash(location.commonDir).toString(16).padStart(8, "0");
  return {
    location,
    place: { root: location.top, cwd: location.prefix },
    checkout,
    git,
    here,
    stateDir,
    home,
    workspaces: join(home, `${name}-${fingerprint}`),
    ...(await (embedded ? openEmbedded : openStore)({ location, git, stateDir })),
  };
}

export function currentActor(): Actor {
  const { AMBIT_TASK, USER, LOGNAME } = process.env;
  const name = USER || LOGNAME || loginName();
  return AMBIT_TASK ? { kind: "agent", name, task: AMBIT_TASK } : { kind: "person", name };
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`; // Containers often run as a user with no entry in /etc/passwd.
  }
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
  repository: Repository,
  key: string,
  patterns: string[],
  commit: string,
): Promise<Region[]> {
  const place = { root: repository.checkout, cwd: "" };
  try {
    return parseRegions(patterns, place, await trackedIn(repository.git, commit, [patterns], place));
  } catch (error) {
    throw error instanceof UserError
      ? new UserError("bad-config", `${configFile}: ${key}: ${error.message}`, error.hints)
      : error;
  }
}

export function defaultSettings({ location, team }: Repository): Settings {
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
export async function readSettings(repository: Repository): Promise<Settings> {
  const source = readConfigFile(repository.checkout);
  return source === undefined ? defaultSettings(repository) : settingsFrom(repository, source, "HEAD");
}

/** `commit` tells which of its patterns name folders. */
export async function settingsFrom(repository: Repository, source: string, commit: string): Promise<Settings> {
  const defaults = defaultSettings(repository);
  const config = (await import("../config/parse.js")).parseConfig(source);
  const [open, guarded] = await Promise.all([
    config.openPaths ? configuredRegions(repository, "open_paths", config.openPaths, commit) : defaults.rules.open,
    configuredRegions(repository, "protected_paths", config.protectedPaths, commit),
    ...(config.checks ?? []).map(({ name, paths = [] }) =>
      configuredRegions(repository, `checks.${name}.paths`, paths, commit),
    ),
  ]);
  return {
    config: { ...config, push: config.push || defaults.config.push },
    rules: { ...defaults.rules, open, protected: [...defaults.rules.protected, ...guarded] },
  };
}

/** A task's logs and scratch files. */
export function taskFile({ stateDir }: Repository, task: string, name: string): string {
  return join(stateDir, "tasks", task, name);
}
