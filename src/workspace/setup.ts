import { basename, join } from "node:path";
import which from "which";
import { currentEnvironment } from "../base/environment.js";
import { listFolder, readText, statOf } from "../base/files.js";
import type { ProjectFiles } from "../base/project-files.js";
import type { Context } from "../context/context.js";
import type { Settings } from "../context/settings.js";
import { gitIn, type Slot, updateSlot } from "../context/slots.js";
import type { Commit } from "../git/objects.js";
import { statusOf } from "../git/status.js";
import { matches } from "../scope/match.js";
import { type Copies, copyInto } from "./copy.js";
import { dependencyFolders, detectSetup, setupInputNames } from "./detect-setup.js";
import { setupKeys } from "./reuse/setup-key.js";
import { recordOutput, restoreOutput } from "./reuse/setup-output.js";
import { attributesChanged } from "./reuse/tracked-files.js";
import { runSetup, type SetupFailure } from "./run-setup.js";
import { setUpOnce } from "./share/once.js";
import { emptySubmodules, fillSubmodules } from "./submodules.js";
import { checkOut, clean } from "./worktree.js";

export type { SetupFailure };

/** The worktrees that have been set up since they were taken from the pool. */
export const ranSetup = new WeakSet<Slot>();

export interface PrepareOptions {
  at: Commit;
  /** `AMBIT_BASE`. */
  base: string;
  copies: Copies;
  log: string;
  /** Returns the rule that denies a command, if there is one. */
  deniedBy(command: string): string | undefined;
  /** With this, the set-up is run and never copied. It is called before the tracked files are put back. */
  afterSetup?(): Promise<void>;
}

/** The set-up for a project, and the detected tools that it cannot use because they are not installed. */
export async function setupFor(
  settings: Settings,
  files: ProjectFiles,
): Promise<{ command: string; missing: string[] }> {
  if (settings.config.setup) return { command: settings.config.setup.command, missing: [] };
  const found = await detectSetup(files);
  const missing = found
    .map(({ tool }) => tool)
    .filter((tool) => !which.sync(tool, { nothrow: true, path: currentEnvironment().PATH }));
  const usable = found.filter(({ tool }) => !missing.includes(tool));
  return { command: usable.map(({ command }) => command).join(" && "), missing };
}

function isNamed(names: string[], name: string): boolean {
  return names.some((pattern) => matches({ pattern, kind: "files" }, name, { ignoreCase: false }));
}

export function isSetupInput(path: string): boolean {
  return isNamed(setupInputNames, basename(path));
}

function containsDependencies(output: string): boolean {
  return (
    output.startsWith(".husky/") ||
    output.split("/").some((name) => name === "__pycache__" || isNamed(dependencyFolders, name))
  );
}

/**
 * Output other than dependencies may have been built from any source file, and a stale build must not pass a check. So it
 * is valid for only one tree, unless the config lists its inputs.
 */
function holdsForAnyTree(settings: Settings, outputs: string[]): boolean {
  return Boolean(settings.config.setup?.inputs) || outputs.every(containsDependencies);
}

function isSetupReusable(settings: Settings, slot: Slot, key: string | undefined, tree: string): boolean {
  const { setup } = slot;
  if (!setup || setup.key !== key || !setup.outputs.every((output) => statOf(join(slot.path, output)))) return false;
  return slot.kind === "work" || setup.tree === tree || holdsForAnyTree(settings, setup.outputs);
}

/** The outputs that each use of a worktree gets as the set-up left them. An agent may keep an earlier one's builds. */
function guarded(slot: Slot, outputs: string[]): string[] {
  const isDependency = (output: string) => output.split("/").some((name) => isNamed(dependencyFolders, name));
  return slot.kind === "check" ? outputs : outputs.filter(isDependency);
}

/** Returns the files that the set-up created, and restores the tracked files that it changed. */
async function collectOutputs(slot: Slot): Promise<string[]> {
  const git = gitIn(slot);
  const entries = await statusOf(git, ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=all"]);
  const made = entries.filter(({ state }) => state === "??" || state === "!!");
  if (made.length < entries.length) await git.run(["reset", "-q", "--hard"]);
  // List single files, so that a file which the agent adds to a folder from the set-up still counts as its work.
  const outputs = made.map(({ path }) => path.replace(/^((?:.*?\/)??(?:node_modules|\.venv)\/).*$/s, "$1"));
  return [...new Set(outputs)].filter((path) => !slot.copied?.includes(path));
}

/** Resets a worktree to a commit, with no other files except the `copy` files and the set-up's output. */
export async function prepareWorktree(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  slot: Slot,
  { at, base, copies, log, deniedBy, afterSetup }: PrepareOptions,
): Promise<SetupFailure | undefined> {
  const isForCheck = slot.kind === "check";
  // This comes first, so that the checkout has the last word on a path that is tracked now.
  const isIntact = await restoreOutput(slot, guarded(slot, slot.setup?.outputs ?? []));
  await emptySubmodules(gitIn(slot));
  await checkOut(slot, at.commit);
  if (isForCheck && (await attributesChanged(slot))) await checkOut(slot, at.commit);
  // Clean first, so that a file left from the worktree's previous use is not read as a manifest.
  await clean(slot, slot.setup?.outputs ?? []);
  const names = listFolder(slot.path).filter((name) => !slot.setup?.outputs.includes(name));
  const { command, missing } = await setupFor(ctx.settings, {
    names,
    text: async (name) => readText(join(slot.path, name)),
  });
  for (const tool of missing) ctx.output.note(`No dependencies were installed with ${tool}, which is not on the PATH.`);

  const keys = command ? await setupKeys(ctx, slot, command, { at, base, copies }) : undefined;
  const isReusable = isIntact && isSetupReusable(ctx.settings, slot, keys?.own, at.tree);
  if (!isReusable && slot.setup) {
    updateSlot(slot, { setup: undefined });
    await clean(slot, []);
  }
  for (const path of await fillSubmodules(gitIn(slot), ctx.repo.checkout)) {
    ctx.output.note(
      `The submodule ${path} is empty in Ambit's worktrees, since your checkout lacks its commit. Run: git submodule update --init --recursive`,
    );
  }
  const copied = await copyInto(slot, copies);
  if (copied.length > 0 || slot.copied?.length) updateSlot(slot, { copied });
  if (isReusable || !keys) return undefined;

  const rule = deniedBy(command);
  if (rule) return { command, log, output: "", reason: `is denied by the rule "${rule}" under [permissions]` };
  ranSetup.add(slot);
  const adopt = async () => {
    const outputs = await collectOutputs(slot);
    await recordOutput(slot, guarded(slot, outputs));
    updateSlot(slot, { setup: { key: keys.own, tree: at.tree, outputs } });
    return { holdsForAnyTree: holdsForAnyTree(ctx.settings, outputs) };
  };
  const run = () => runSetup(ctx, slot, { command, base, log });
  if (!afterSetup) return setUpOnce(ctx, slot, { command, keys, tree: at.tree, copies, run, adopt });
  const failure = await run();
  if (!failure) await afterSetup().then(adopt);
  return failure;
}
