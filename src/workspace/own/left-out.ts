import { join } from "node:path";
import { listFolder, statOf } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { withScratchFolder } from "../../git/objects.js";
import { matches } from "../../scope/match.js";
import type { Entry, Scope } from "../../scope/region.js";
import { dependencyFolders } from "../detect-setup.js";
import { maxUntrackedMb, type Snapshot } from "../snapshot.js";
import { rewrittenProvided } from "./handover.js";
import { isProvided } from "./not-work.js";

/** A file that the agent wrote, and that is not part of its work. */
export interface LeftOut {
  path: string;
  why: "ignored" | "set-up" | "copy" | "link";
  isSaved: boolean;
}

const exact = { ignoreCase: false };

/** The part of an entry's pattern before its first wildcard, by whole segments. */
export function namedPath({ pattern, kind }: Entry): string {
  if (kind === "literal") return pattern;
  const segments = pattern.split("/");
  const wild = segments.findIndex((segment) => /[*?[{]/.test(segment.replace(/\\./g, "")));
  return segments
    .slice(0, wild < 0 ? undefined : wild)
    .join("/")
    .replace(/\\(.)/g, "$1");
}

/**
 * Ignored files are mostly the output of tools, so a broad claim does not make them work. They count if the claim names
 * them, their folder or their kind, or if the agent wrote nothing else.
 */
async function claimedIgnored(slot: Slot, entries: Entry[], snapshot: Snapshot): Promise<string[]> {
  const hasContent = (path: string) => {
    const stats = statOf(join(slot.path, path));
    return stats && (!stats.isDirectory() || listFolder(join(slot.path, path)).length > 0);
  };
  const present = entries.map(namedPath).filter((path) => path && hasContent(path));
  const named = present.filter((path) => !snapshot.isKnown(path));
  const searched = snapshot.changes.length === 0 ? present : [];
  const byKind = entries.filter(({ kind, pattern }) => kind !== "literal" && /[*?][^/]*\w[^/]*$/.test(pattern));
  const list = (flags: string[]) =>
    gitIn(slot).records(["--literal-pathspecs", "ls-files", "-z", "-o", "-i", "--exclude-standard", ...flags]);
  const roots = [...new Set([...named, ...searched])];
  const [inRoots, ofKind] = await Promise.all([
    roots.length > 0 ? list(["--", ...roots]) : [],
    byKind.length > 0 ? list(["--directory"]) : [],
  ]);
  const isToolOutput = (path: string) =>
    !named.includes(path) && path.split("/").some((name) => [...dependencyFolders, "__pycache__"].includes(name));
  return [
    ...inRoots.filter((path) => entries.some((entry) => matches(entry, path, exact))),
    ...ofKind.filter((path) => byKind.some((entry) => matches(entry, path, exact))),
  ].filter((path) => !path.endsWith("/") && !isToolOutput(path) && !snapshot.links.includes(path));
}

const maxSavedFiles = 1000;

export async function findLeftOut(slot: Slot, scope: Scope, snapshot: Snapshot): Promise<LeftOut[]> {
  const entries = scope.filter(({ mode }) => mode !== "read");
  const isClaimed = (path: string) => entries.some((entry) => matches(entry, path, exact));
  const isNamed = (path: string) => entries.some((entry) => namedPath(entry) === path);
  const inWork = new Set(snapshot.changes.map(({ path }) => path));
  const rewritten = rewrittenProvided(slot).filter((path) => !inWork.has(path));
  const found = new Map<string, LeftOut>();
  const add = (path: string, why: LeftOut["why"], isWanted: boolean) => {
    const stats = statOf(join(slot.path, path));
    const fits = stats && stats.size <= maxUntrackedMb * 2 ** 20 && found.size < maxSavedFiles;
    if (!found.has(path)) found.set(path, { path, why, isSaved: Boolean(isWanted && fits) });
  };
  for (const path of snapshot.links) add(path, "link", true);
  for (const path of rewritten) {
    // A `copy` file may hold secrets, so it enters git only if the claim names it.
    if (slot.copied?.includes(path)) add(path, "copy", isNamed(path));
    else if (snapshot.isKnown(path) || isNamed(path)) add(path, "set-up", isClaimed(path));
  }
  for (const path of await claimedIgnored(slot, entries, snapshot)) {
    const isInProvidedFolder =
      isProvided(slot, path) && !slot.copied?.includes(path) && !slot.setup?.outputs.includes(path);
    if (!isProvided(slot, path) || (isInProvidedFolder && isNamed(path))) add(path, "ignored", true);
  }
  return [...found.values()];
}

/** `tree` with the left-out files that are to be saved. */
export function withLeftOut(slot: Slot, tree: string, leftOut: LeftOut[]): Promise<string> {
  const git = gitIn(slot);
  const input = joinNul(leftOut.filter(({ isSaved }) => isSaved).map(({ path }) => path));
  return withScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    await git.run(["read-tree", tree], { env });
    await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { env, input });
    return git.line(["write-tree"], { env });
  });
}

const reasons: Record<LeftOut["why"], string> = {
  ignored: "git ignores it",
  "set-up": "the set-up made it too",
  copy: "it is a copy of your own file",
  link: "it links to a place on this machine",
};

export function describeLeftOut(task: string, leftOut: LeftOut[], show: (path: string) => string): string[] {
  return Object.entries(reasons).flatMap(([why, reason]) => {
    const files = leftOut.filter((file) => file.why === why);
    const saved = files.find(({ isSaved }) => isSaved);
    const where = saved ? ` It is saved: ${show(saved.path)}` : "";
    const names = listSome(files.map(({ path }) => path));
    return files.length > 0 ? [`Left out of ${task}, because ${reason}: ${names}.${where}`] : [];
  });
}
