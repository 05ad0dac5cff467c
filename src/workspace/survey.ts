import { createHash } from "node:crypto";
import { fstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import pMap from "p-map";
import { attempt } from "../base/attempt.js";
import { messageOf } from "../base/errors.js";
import { isWithin, readText, statOf } from "../base/files.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { Git, GitError } from "../git/git.js";
import { parseSettings, readHead, usesReftable } from "../git/repository.js";
import { statusOf } from "../git/status.js";

export const surveyLimits = { files: 20_000, ignoredFiles: 1_000, siblings: 16, siblingMs: 3_000 };

/** One place that an agent might write to. Each item in it has a mark, and a changed mark means a write. */
export interface Area {
  name: string;
  kind: "checkout" | "refs" | "watch" | "other";
  marks: [name: string, mark: string][];
  /** What was not scanned. If this is set, the marks are incomplete, and a missing mark means nothing. */
  gap?: string;
}

function markOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "missing";
}

/** The mark of a file that Ambit's own output goes to. It is stored, so it must not change. */
export const ownOutputMark = "own output";

/** Ambit's own output may be redirected to a file nearby. */
function isOwnOutput(stats: Stats | undefined): boolean {
  return [1, 2].some((fd) => {
    const output = attempt(() => fstatSync(fd));
    return output?.isFile() && output.ino === stats?.ino && output.dev === stats.dev;
  });
}

function fileMarks(paths: string[]): Area["marks"] {
  return paths.map((path) => {
    const stats = attempt(() => statOf(path));
    return [path, stats?.isFile() && isOwnOutput(stats) ? ownOutputMark : markOf(stats)];
  });
}

function capped(name: string, kind: Area["kind"], paths: string[]): Area {
  const gap = paths.length > surveyLimits.files ? `${name}, past its first ${surveyLimits.files} files` : undefined;
  return { name, kind, marks: fileMarks(paths.slice(0, surveyLimits.files)), gap };
}

/** Only files that differ from HEAD need a mark. A landing does not change that list. */
async function workTree(root: string, kind: Area["kind"], timeoutMs?: number): Promise<Area> {
  try {
    const entries = await statusOf(new Git(root), ["--untracked-files=all", "--ignored=matching"], { timeoutMs });
    const area = capped(
      root,
      kind,
      entries.map(({ path }) => join(root, path)),
    );
    const staged = (index: number) => entries[index]?.state[0]?.replace(/[?!]/, " ");
    return { ...area, marks: area.marks.map(([path, mark], index) => [path, `${staged(index)}${mark}`]) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return { name: root, kind, marks: [], gap: `${root} (${error.reason.split("\n")[0]})` };
  }
}

/** Patterns for all refs outside refs/ambit/, which grows with every task. Git 2.39 has no option to exclude refs. */
const notAmbitsRefs = [..."ambit/"].flatMap((letter, index) => {
  const start = `refs/${"ambit".slice(0, index)}[!${letter}]*`;
  return [start, `${start}/**`];
});

async function refs(root: string, prefix: string): Promise<Area> {
  const name = `${root} refs`;
  try {
    const listing = await new Git(root).line(["for-each-ref", "--format=%(refname) %(objectname)", ...notAmbitsRefs]);
    const marks = listing
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" ") as [string, string]);
    return { name, kind: "refs", marks: marks.map(([ref, id]) => [prefix + ref, id]) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return { name, kind: "refs", marks: [], gap: `the refs of ${root}` };
  }
}

/** The config rarely changes, so git parses it again only after a change. */
let lastConfig: { source: string; listing: string } | undefined;

/** The settings and hooks that all worktrees share, and the branch that the user is on. */
async function gitSetUp({ git, location, checkout }: Repo): Promise<Area> {
  const file = join(location.commonDir, "config");
  const source = readText(file) ?? "";
  if (lastConfig?.source !== source)
    lastConfig = { source, listing: await git.line(["config", "--file", file, "--list", "-z"]) };
  const { listing } = lastConfig;
  const marks: Area["marks"] = [...parseSettings(listing)].map(([key, value]) => {
    // Git lists names in lower case. Show them as they are written in the file.
    const name = key.slice(key.lastIndexOf(".") + 1);
    const written = new RegExp(String.raw`^\s*(${name})\s*(=|$)`, "im").exec(source)?.[1] ?? name;
    // A value may be a credential.
    return [`${file}: ${key.slice(0, -name.length)}${written}`, createHash("sha256").update(value).digest("hex")];
  });
  const hooks = join(location.commonDir, "hooks");
  const files = [
    ...(attempt(() => readdirSync(hooks)) ?? []).map((name) => join(hooks, name)),
    ...["exclude", "attributes"].map((name) => join(location.commonDir, "info", name)),
  ];
  const head = join(checkout, ".git", "HEAD");
  const headMark = usesReftable(dirname(head)) ? readHead(dirname(head)) : readText(head);
  return { name: file, kind: "other", marks: [...marks, ...fileMarks(files), [head, headMark ?? ""]] };
}

function filesIn(folder: string): Area {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true }));
  if (!entries) return { name: folder, kind: "other", marks: [], gap: `${folder} (unreadable)` };
  return capped(
    folder,
    "other",
    entries.filter((entry) => entry.isFile() || entry.isSymbolicLink()).map(({ name }) => join(folder, name)),
  );
}

/** The files below a folder. Stops at `maxFiles` + 1, so that the caller can tell that there are too many. */
function filesBelow(repo: Repo, root: string, maxFiles: number): { paths: string[]; unreadable?: string } {
  const paths: string[] = [];
  let unreadable: string | undefined;
  const visit = (path: string, isFolder: boolean) => {
    if (paths.length > maxFiles) return;
    if (!isFolder) return void paths.push(path);
    if (path === repo.checkout || isWithin(repo.home, path)) return;
    try {
      for (const entry of readdirSync(path, { withFileTypes: true })) {
        // Reading a repository rewrites files in its .git. node_modules would use up the limit, so it gets one mark.
        if (entry.name !== ".git") visit(join(path, entry.name), entry.isDirectory() && entry.name !== "node_modules");
      }
    } catch (error) {
      unreadable ??= `part of ${root} (${messageOf(error)})`;
    }
  };
  visit(root, statOf(root)?.isDirectory() ?? false);
  return { paths, unreadable };
}

function watched(repo: Repo, root: string): Area {
  const { paths, unreadable } = filesBelow(repo, root, surveyLimits.files);
  const area = capped(root, "watch", paths);
  return { ...area, name: `watch ${root}`, gap: area.gap ?? unreadable };
}

/** Git lists an ignored folder as one entry, and the folder's mark does not change when a file in it is written. */
async function checkoutAreas(repo: Repo): Promise<Area[]> {
  const checkout = await workTree(repo.checkout, "checkout");
  const folders = checkout.marks.map(([path]) => path).filter((path) => /(?<!\/node_modules)\/$/.test(path));
  let remaining = surveyLimits.files;
  const inside = folders.map((name): Area => {
    const maxFiles = Math.min(remaining, surveyLimits.ignoredFiles);
    const { paths, unreadable } = filesBelow(repo, name, maxFiles);
    if (paths.length > maxFiles) return { name, kind: "other", marks: [], gap: `inside the ignored folder ${name}` };
    remaining -= paths.length;
    return { name, kind: "other", marks: fileMarks(paths), gap: unreadable };
  });
  return [checkout, ...inside];
}

async function siblings({ checkout, home }: Repo): Promise<Area[]> {
  const parent = dirname(checkout);
  const roots = (attempt(() => readdirSync(parent)) ?? [])
    .map((name) => join(parent, name))
    .filter((path) => path !== checkout && !isWithin(home, path) && attempt(() => statOf(join(path, ".git"))));
  const areas = await pMap(
    roots.slice(0, surveyLimits.siblings),
    (root) =>
      // A linked worktree has no refs of its own.
      Promise.all([
        workTree(root, "checkout", surveyLimits.siblingMs),
        ...(statOf(join(root, ".git"))?.isDirectory() ? [refs(root, `${root}: `)] : []),
      ]),
    { concurrency: 4 },
  );
  const rest = roots.length - surveyLimits.siblings;
  const gap = rest > 0 ? `${rest} more repositories in ${parent}, from ${roots[surveyLimits.siblings]} on` : undefined;
  return [...areas.flat(), { name: `${parent} repositories`, kind: "other", marks: [], gap }];
}

/** Scans the places outside a workspace, where a write would not appear in any merge. */
export async function surveyAreas(
  { repo, settings }: Context<"repo" | "settings">,
  workspace: string,
): Promise<Area[]> {
  const { checkout } = repo;
  const { config } = settings;
  const fromGit = Promise.all([checkoutAreas(repo), refs(checkout, ""), gitSetUp(repo), siblings(repo)]);
  const above = new Set([checkout, workspace].flatMap((path) => [dirname(path), dirname(dirname(path))]));
  const watch = config.watch.map((path) => resolve(checkout, path.replace(/^~(?=\/|$)/, homedir())));
  const fromDisk = [
    ...[...above].map(filesIn),
    ...watch.map((root) => watched(repo, attempt(() => realpathSync(root)) ?? root)),
  ];
  return [...(await fromGit).flat(), ...fromDisk];
}
