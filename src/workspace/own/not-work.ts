import { readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { attempt } from "../../base/attempt.js";
import { isWithin, parentsOf, readText, statOf } from "../../base/files.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { Git } from "../../git/git.js";
import { mergeTrees } from "../../git/merge-tree.js";
import {
  type Change,
  changesBetween,
  editTree,
  entryAt,
  lookUp,
  parseChanges,
  symlinkMode,
} from "../../git/objects.js";
import { headLogFile } from "../../git/reflog.js";
import { statusOf } from "../../git/status.js";
import { dependencyFolders } from "../detect-setup.js";
import { isMade, stepsOf } from "./commits.js";
import { findConversions } from "./conversions.js";
import { indexMark, readHandover, rewrittenProvided } from "./handover.js";
import { isSameEntry } from "./lines.js";
import { resolvedAs } from "./take-out.js";

// What differs from the base in a workspace, and yet is no work of its agent.

const providedIn = new WeakMap<object, Set<string>>();

/** Whether a path is a `copy` file or a set-up output, regardless of the current `.gitignore`. */
export function isProvided(slot: Slot, path: string): boolean {
  const outputs = slot.setup?.outputs ?? [];
  const known = providedIn.get(outputs) ?? new Set(outputs);
  providedIn.set(outputs, known);
  return Boolean(slot.copied?.includes(path)) || known.has(path) || parentsOf(path).some((it) => known.has(`${it}/`));
}

/** Whether a change makes a link that works only on this machine. A link to a file such as /dev/null is not one. */
function isLocalLink(slot: Slot, { path, after }: Change): boolean {
  const link = join(slot.path, path);
  const text = after?.mode === symlinkMode && attempt(() => readlinkSync(link));
  if (!text) return false;
  const target = resolve(dirname(link), text);
  if (!isAbsolute(text) && isWithin(slot.path, target)) return false;
  if (path.split("/").some((name) => dependencyFolders.includes(name))) return true;
  if (isWithin(slot.checkout, target)) return true;
  const places = [dirname(slot.path), ...(homedir() === "/" ? [] : [homedir()])];
  const isFolder = attempt(() => statSync(target).isDirectory());
  return isAbsolute(text) && (places.some((place) => isWithin(place, target)) || Boolean(isFolder));
}

/** Whether a change is that of somebody else's commit, which the agent has merged. */
async function cameWithCommit(slot: Slot, { path, after }: Change): Promise<boolean> {
  const git = gitIn(slot);
  const origin = await git.line(["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path], { exits: [0, 128] });
  if (!origin || (await stepsOf(slot)).some((step) => step.id === origin && isMade(step))) return false;
  return isSameEntry(await entryAt(git, origin, path), after);
}

/** The set-up's files that are work all the same: the agent has changed and added them, now or before a restore. */
export async function adoptedAmong(slot: Slot, added: string[]): Promise<string[]> {
  const handover = readHandover(slot);
  if (!handover || added.length === 0) return [];
  const rewritten = rewrittenProvided(slot);
  const handed = await lookUp(
    gitIn(slot),
    added.map((path) => `${handover.tree}:${path}`),
  );
  return added.filter((path, at) => !slot.copied?.includes(path) && (handed[at] || rewritten.includes(path)));
}

/** `tree` without what the set-up or a filter had done to the files before the agent began. */
async function withoutAlterations(slot: Slot, tree: string): Promise<string> {
  const handover = readHandover(slot);
  if (!handover?.altered) return tree;
  const git = gitIn(slot);
  return resolvedAs(git, await mergeTrees(git, handover.altered, tree, handover.tree), tree);
}

/** Takes out of a workspace's tree what its agent did not do, and links that must not land. */
export async function withoutOthersChanges(slot: Slot, base: string, found: string, foundChanges: Change[]) {
  const git = gitIn(slot);
  let [tree, changes] = [found, foundChanges];
  const moveTo = async (next: string) => {
    if (next !== tree) [tree, changes] = [next, await changesBetween(git, base, next)];
  };
  // A resolver's changes are measured against one side, so they include all that the other side did.
  const examined = slot.kind === "work" ? changes : [];
  const { untouched, undecoded } = await findConversions(slot, examined);
  const links: Change[] = [];
  for (const change of examined)
    if (isLocalLink(slot, change) && !(await cameWithCommit(slot, change))) links.push(change);
  const edits = [
    ...links.map(({ path, before }) => ({ path, entry: before })),
    // The agent may still have changed the file's mode.
    ...untouched.map(({ path, before, after }) => ({ path, entry: before && after && { ...after, id: before.id } })),
  ];
  if (edits.length > 0) await moveTo(await editTree(git, tree, edits));
  await moveTo(await withoutAlterations(slot, tree));
  const pathsOf = (list: Change[]) => list.map(({ path }) => path);
  return { tree, changes, undecoded, links: pathsOf(links), converted: pathsOf(untouched) };
}

/** The staged changes to those `paths` that have been changed again on disk. */
export async function stagedOnly(slot: Slot, paths: Set<string>): Promise<Change[]> {
  if (paths.size === 0 || readHandover(slot)?.index === indexMark(slot)) return [];
  const flags = ["--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--diff-filter=u"];
  const records = await gitIn(slot).records(["diff-index", ...flags, "HEAD", "--"]);
  return parseChanges(records).filter(({ path }) => paths.has(path) && !isProvided(slot, path));
}

function submoduleFile(slot: Slot, path: string, name: string): string {
  return join(slot.path, path, ".git", name);
}

/** Whether a folder is a submodule that is still at the commit that Ambit filled it with. */
export function isUntouchedSubmodule(slot: Slot, path: string): boolean {
  const filled = readText(submoduleFile(slot, path, "refs/remotes/ambit/base"));
  return filled !== undefined && filled === readText(submoduleFile(slot, path, "HEAD"));
}

/** Git leaves a submodule's folder behind when it checks out a commit that has removed the submodule. */
export async function isLeftoverSubmodule(slot: Slot, folder: string): Promise<boolean> {
  if (!isUntouchedSubmodule(slot, folder)) return false;
  return (await statusOf(new Git(join(slot.path, folder)), ["--untracked-files=normal"])).length === 0;
}

/**
 * Git does not move a submodule when it merges, rebases or checks out. Returns whether this one is simply still where an
 * earlier commit of the workspace had it.
 */
export async function isStaleSubmodule(slot: Slot, path: string): Promise<boolean> {
  const movedAt = statOf(submoduleFile(slot, path, "HEAD"))?.mtimeMs;
  if (movedAt === undefined) return false;
  const filledAt = statOf(submoduleFile(slot, path, "refs/remotes/ambit/base"))?.mtimeMs ?? 0;
  if (movedAt <= filledAt && isUntouchedSubmodule(slot, path)) return true;
  if (movedAt > (statOf(headLogFile(slot.gitDir))?.mtimeMs ?? 0)) return false;
  const at = readText(submoduleFile(slot, path, "HEAD"))?.trim();
  const names = [...new Set((await stepsOf(slot)).map(({ id }) => `${id}:${path}`))];
  if (names.length === 0) return false;
  const { stdout } = await gitIn(slot).run(["rev-parse", "--revs-only", ...names.slice(-200)], { exits: [0, 128] });
  return stdout.split("\n").includes(at ?? "-");
}
