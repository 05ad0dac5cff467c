import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import which from "which";
import { agentGitFolder } from "../../base/environment.js";
import { listFolder, readText, statOf } from "../../base/files.js";
import type { Repo } from "../../context/repo.js";
import type { Slot } from "../../context/slots.js";
import { bashEnvScript, type GuardPlaces, gitScript, hookNames, hookScript } from "./scripts.js";

// Keeps a task's agent from changing the refs that all worktrees share. Everything is passed through the agent's
// environment, so no config changes. This protects against mistakes. Only the sandbox holds against an agent that tries
// to get round it.

function folderOf(slot: Slot): string {
  return join(slot.gitDir, agentGitFolder);
}

/** These stay for the workspace's next task, because writing them all takes longer than a git command. */
const scripts = ["bin/git", "bash-env", "config", ...hookNames.map((name) => `hooks/${name}`)];

function writeScript(file: string, text: string): void {
  const stats = statOf(file);
  if (stats?.isFile() && stats.mode & 0o100 && readText(file) === text) return;
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, text, { mode: 0o755 });
}

function configValue(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** A repository that holds only the agent's stash. It lasts for all turns in the workspace. */
function createPrivateStash({ location }: Repo, folder: string): void {
  if (statOf(join(folder, "config"))) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "refs"), { recursive: true });
  for (const name of ["objects", "info", "shallow", "lfs", "git-crypt"]) {
    const shared = join(location.commonDir, name);
    // Relative, so that it still works after the project has moved.
    if (statOf(shared)) symlinkSync(join("../../../..", name), join(folder, name));
  }
  writeFileSync(join(folder, "HEAD"), "ref: refs/heads/none\n");
  const format = location.settings.get("extensions.objectformat") ?? "sha1";
  writeFileSync(
    join(folder, "config"),
    `[include]\npath = ../../../../config\n[core]\nrepositoryformatversion = 1\nbare = false\n[extensions]\nobjectformat = ${format}\n`,
  );
}

/** Writes the guard for one turn, and returns the function that adds it to the agent's environment. */
export function guardSharedRefs(repo: Repo, slot: Slot, target: string): (env: NodeJS.ProcessEnv) => NodeJS.ProcessEnv {
  return (env) => {
    const { commonDir } = repo.location;
    const folder = folderOf(slot);
    const places: GuardPlaces = {
      ...{ folder, commonDir, workspace: slot.path, gitDir: slot.gitDir, checkout: repo.checkout },
      target: `refs/heads/${target}`,
      git: resolve(which.sync("git", { path: env.PATH })),
    };
    for (const name of ["hooks", "bin"]) mkdirSync(join(folder, name), { recursive: true });
    for (const name of hookNames) writeScript(join(folder, "hooks", name), hookScript(name, places));
    rmSync(join(folder, "own-hooks"), { force: true });
    writeScript(join(folder, "bin", "git"), gitScript(places));
    writeScript(join(folder, "bash-env"), bashEnvScript(places));
    createPrivateStash(repo, join(folder, "stash"));
    const config = join(folder, "config");
    writeScript(
      config,
      `[core]\nhooksPath = ${configValue(join(folder, "hooks"))}\nsplitIndex = false\nlogAllRefUpdates = true\n[gc]\nauto = 0\n[maintenance]\nauto = false\n`,
    );

    // A conditional include leaves every other repository alone, such as those that the agent's tests create.
    const literal = (path: string) => path.replace(/[\\*?[]/g, "\\$&").replaceAll("\n", "?");
    const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
    const includes = [literal(commonDir), `${literal(commonDir)}/worktrees/*`, literal(join(folder, "stash"))].map(
      (pattern) => `${quoted(`includeIf.gitdir:${pattern}.path`)}=${quoted(config)}`,
    );
    return {
      ...env,
      PATH: [join(folder, "bin"), env.PATH].join(delimiter),
      AMBIT_TURN_PATH: env.PATH,
      // Bash expands this variable's value, so it can name only a path that has nothing to expand.
      ...(!/[$`\\]/.test(folder) && { BASH_ENV: join(folder, "bash-env"), AMBIT_BASH_ENV: env.BASH_ENV }),
      // GIT_CONFIG_KEY_0 would not work: some CLIs remove every variable with KEY in its name from their shell.
      GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS || [], includes].flat().join(" "),
    };
  };
}

/** What the guard saw the agent's git do in a workspace, over all turns. */
export interface GuardLog {
  /** The branches and tags that the agent created. */
  refs: Set<string>;
  /** Every stash entry that it made, also those that it has dropped. */
  stashed: string[];
  /** Those of them that it applied again. */
  applied: string[];
  /** Those that went to the shared stash. */
  shared: string[];
  /** Entries that it dropped from the shared stash, as far as a hook can see that. */
  dropped: string[];
  /** What it tried to move a shared ref to. */
  refused: string[];
}

export function readGuardLog(slot: Slot): GuardLog {
  const lines = (readText(join(folderOf(slot), "log")) ?? "").split("\n").map((line) => line.split(" "));
  const field = (kind: string, at = 1) => [
    ...new Set(lines.flatMap((words) => (words[0] === kind && words[at]) || [])),
  ];
  return {
    refs: new Set(field("set", 2)),
    stashed: field("stashed"),
    applied: field("applied"),
    shared: field("shared"),
    dropped: field("dropped"),
    refused: field("refused"),
  };
}

/** Forgets the last task's refs and stash. They must have been saved. */
export function resetGuard(slot: Slot): void {
  const clear = (path: string) => {
    const file = join(folderOf(slot), path);
    const stats = statOf(file);
    if (stats?.isDirectory() && [".", "hooks", "bin"].includes(path))
      for (const name of listFolder(file)) clear(join(path, name));
    else if (!(stats?.isFile() && scripts.includes(path))) rmSync(file, { recursive: true, force: true });
  };
  clear(".");
}
