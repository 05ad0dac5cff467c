import { copyFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { listFolder, parentsOf, readText, statOf } from "../base/files.js";
import { detachedHead, gitIn, type Slot } from "../context/slots.js";
import { Git, type GitOptions, joinNul, splitNul } from "../git/git.js";
import { type Change, changesBetween, gitlinkMode, type TreeEntry, withScratchFolder } from "../git/objects.js";
import { readRebaseState, unfinishedOperation } from "../git/repository.js";
import { requireAccess, withAccess } from "./access.js";
import { markOf, rememberSnapshot, unchangedSnapshot } from "./last-snapshot.js";
import { bytesOnDisk, isBlob } from "./own/conversions.js";
import { indexMark } from "./own/handover.js";
import {
  adoptedAmong,
  isLeftoverSubmodule,
  isProvided,
  isStaleSubmodule,
  stagedOnly,
  withoutOthersChanges,
} from "./own/not-work.js";
import { editedSubmodules, submodulePaths } from "./submodules.js";

export const maxUntrackedMb = 50;

/** The current state of a workspace: committed, staged, unstaged and untracked work in one tree. */
export interface Snapshot {
  tree: string;
  /** The changes from the requested base. */
  changes: Change[];
  head: string;
  /** Commits of an unfinished merge or rebase that are not reachable from HEAD. */
  otherHeads: string[];
  unfinished?: string;
  unmerged: string[];
  /** Untracked files that are too large to include automatically. They are not in the tree. */
  oversized: string[];
  /** Repositories that the agent created. Their files are in the tree, but their commits are not. */
  nested: string[];
  /** Submodules that contain work. That work is not in the tree. */
  submodules: string[];
  /** The index has flags that hide edits to some files, and a reset would not clear them. */
  flagged: boolean;
  /** Changes in the index that are in neither HEAD nor the tree. */
  staged: Change[];
  /** New links to places on this machine. They are not in the tree. */
  links: string[];
  /** Files that were staged with no change but git's own conversion. The tree has them as they were. */
  converted: string[];
  /** Files that were edited in their stored form, because their filter failed. */
  undecoded: string[];
  /** Whether a path is, or holds, a file that is tracked or not ignored. */
  isKnown(path: string): boolean;
}

/** Builds the snapshot in a copy of the index, so that the agent's index never changes. */
class Stager {
  readonly oversized: string[] = [];
  readonly nested: string[] = [];
  readonly unmerged = new Set<string>();
  /** The paths for which the disk, and not the index, was read. */
  readonly restaged = new Set<string>();
  flagged = false;
  listing = "";
  mark?: string;
  private seededFrom?: string;
  private readonly slot: Slot;
  private readonly git: Git;
  private readonly folder: string;

  constructor(slot: Slot, folder: string) {
    this.slot = slot;
    this.git = gitIn(slot);
    this.folder = folder;
  }

  async run(args: string[], options?: GitOptions) {
    const result = await this.git.run(args, { ...options, env: { GIT_INDEX_FILE: join(this.folder, "index") } });
    return requireAccess(result).stdout.trimEnd();
  }

  async update(flags: string[], paths: string[]): Promise<void> {
    if (paths.length > 0) await this.run(["update-index", ...flags, "-z", "--stdin"], { input: joinNul(paths) });
  }

  async seed(base: string): Promise<void> {
    const [source, copy] = [join(this.slot.gitDir, "index"), join(this.folder, "index")];
    const original = statOf(source);
    if (!original?.size) return void (await this.run(["read-tree", base]));
    this.seededFrom = indexMark(this.slot);
    copyFileSync(source, copy);
    // Git re-reads files that are as new as the index. A copy with a newer time would hide edits from that second.
    const time = Math.floor(original.mtimeMs / 1000);
    utimesSync(copy, time, time);
  }

  async stage(): Promise<void> {
    const listing = await this.run([
      "ls-files",
      "-z",
      "-v",
      "--stage",
      "--cached",
      "--modified",
      "--others",
      "--exclude-standard",
    ]);
    const [changed, untracked, hidden] = [new Set<string>(), [] as string[], new Set<string>()];
    this.listing = `\0${listing}`;
    const records = /\0(?:\? |([^H?\0]) (\d+) (\w+) (\d)\t)([^\0]+)/g;
    for (const [, tag = "?", mode = "", id = "", stage, path = ""] of this.listing.matchAll(records)) {
      if (tag === "?") untracked.push(path);
      else if (tag === "C") {
        if (stage !== "0" || !(await this.onlyLooksChanged(path, { mode, id }))) changed.add(path);
      } else if (tag === "M") this.unmerged.add(path);
      else {
        this.flagged = true;
        // A file that a sparse checkout leaves out has not been deleted.
        if (tag.toUpperCase() !== "S" || statOf(join(this.slot.path, path))) hidden.add(path);
      }
    }
    if (indexMark(this.slot) === this.seededFrom) this.mark = markOf(this.slot, [...changed, ...untracked]);
    await this.update(["--no-assume-unchanged"], [...hidden]);
    await this.update(["--no-skip-worktree"], [...hidden]);
    const resolved = await this.resolveEmptySubmodules();
    await this.add(
      [...changed, ...this.unmerged, ...hidden].filter((path) => !resolved.includes(path)),
      untracked,
    );
  }

  private async onlyLooksChanged(path: string, { mode, id }: TreeEntry): Promise<boolean> {
    if (mode === gitlinkMode) return isStaleSubmodule(this.slot, path);
    const bytes = mode.startsWith("100") && bytesOnDisk(this.slot, path);
    const isExecutable = Boolean((statOf(join(this.slot.path, path))?.mode ?? 0) & 0o100);
    return Boolean(bytes) && isExecutable === (mode === "100755") && isBlob(bytes as Buffer, id);
  }

  /** Git cannot read the commit of a submodule that is not checked out, so in a conflict one side's commit is kept. */
  private async resolveEmptySubmodules(): Promise<string[]> {
    const isEmpty = (folder: string) => statOf(folder)?.isDirectory() && listFolder(folder).length === 0;
    const paths = [...this.unmerged].filter((path) => isEmpty(join(this.slot.path, path)));
    if (paths.length === 0) return [];
    const stages = splitNul(await this.run(["ls-files", "-z", "--unmerged"]));
    const kept = paths.flatMap((path) => {
      const side = stages.find((entry) => /^160000 \w+ [23]\t(.*)$/s.exec(entry)?.[1] === path);
      return side ? [{ path, record: side.replace(/ \d\t/, " 0\t") }] : [];
    });
    await this.run(["update-index", "-z", "--index-info"], { input: joinNul(kept.map(({ record }) => record)) });
    return kept.map(({ path }) => path);
  }

  async add(tracked: string[], untracked: string[]): Promise<void> {
    const paths = [...tracked, ...(await this.selectUntracked(untracked))];
    for (const path of paths) this.restaged.add(path);
    const garbled = paths.find((path) => path.includes("\uFFFD") && !statOf(join(this.slot.path, path)));
    if (garbled) {
      throw new UserError("bad-file-name", `The name of ${join(this.slot.path, garbled)} is not UTF-8.`, [
        "Rename that file. The workspace is kept as it is.",
      ]);
    }
    // Git refuses to read a path below what is now a symbolic link, so remove such paths explicitly.
    const gone = new Set(tracked.filter((path) => this.isGone(path)));
    await this.update(["--force-remove"], [...gone]);
    await this.update(
      ["--add", "--remove", "--replace"],
      paths.filter((path) => !gone.has(path)),
    );
  }

  private isGone(path: string): boolean {
    const parents = parentsOf(path);
    return parents.some((parent) => !statOf(join(this.slot.path, parent))?.isDirectory());
  }

  private async selectUntracked(untracked: string[]): Promise<string[]> {
    const files: string[] = [];
    for (const path of untracked.filter((path) => !isProvided(this.slot, path))) {
      if (path.endsWith("/") && (await isLeftoverSubmodule(this.slot, path))) continue;
      if (path.endsWith("/"))
        for (const file of await this.selectUntracked(await this.filesOfNested(path))) files.push(file);
      else if ((statOf(join(this.slot.path, path))?.size ?? 0) > maxUntrackedMb * 2 ** 20) this.oversized.push(path);
      else files.push(path);
    }
    return files;
  }

  /** Git would record a nested repository as only a gitlink, to a commit that no other clone has. */
  private async filesOfNested(folder: string): Promise<string[]> {
    const root = join(this.slot.path, folder);
    if (!statOf(root)) return [];
    if (statOf(join(root, ".git"))) this.nested.push(folder.slice(0, -1));
    const env = { GIT_INDEX_FILE: join(this.folder, "empty") };
    const inner = await new Git(root, this.slot.gitDir).records(["ls-files", "-z", "--others", "--exclude-standard"], {
      env,
    });
    const paths = inner.map((path) => folder + path);
    const ignored = new Set(
      await this.git.records(["check-ignore", "-z", "--no-index", "--stdin"], { input: joinNul(paths), exits: [0, 1] }),
    );
    return paths.filter((path) => !ignored.has(path));
  }
}

export function takeSnapshot(slot: Slot, base: string): Promise<Snapshot> {
  return withAccess(slot, () => readSnapshot(slot, base));
}

/** The same as `takeSnapshot`. It is faster if nothing has changed since the last one, and else slower. */
export async function retakeSnapshot(slot: Slot, base: string): Promise<Snapshot> {
  // A new snapshot repairs or reports whatever went wrong here.
  const last = await unchangedSnapshot(slot, base).catch(() => undefined);
  if (!last) return takeSnapshot(slot, base);
  const { tree, changes, head, paths } = last;
  const isKnown = (path: string) => ["\0", "/"].some((end) => paths.includes(`\0${path}${end}`));
  return { ...nothingSpecial, tree, changes, head, isKnown, flagged: false };
}

const nothingSpecial = {
  otherHeads: [],
  unmerged: [],
  oversized: [],
  nested: [],
  submodules: [],
  staged: [],
  links: [],
  converted: [],
  undecoded: [],
} satisfies Partial<Snapshot>;

function isPlain(snapshot: Snapshot): boolean {
  const lists = Object.keys(nothingSpecial) as (keyof typeof nothingSpecial)[];
  return !snapshot.flagged && !snapshot.unfinished && lists.every((name) => snapshot[name].length === 0);
}

function readSnapshot(slot: Slot, base: string): Promise<Snapshot> {
  const git = gitIn(slot);
  return withScratchFolder(async (folder) => {
    const stager = new Stager(slot, folder);
    await stager.seed(base);
    const [head, submodules] = await Promise.all([
      detachedHead(slot) ?? git.line(["rev-parse", "-q", "--verify", "HEAD"], { exits: [0, 1] }),
      editedSubmodules(git),
      stager.stage(),
    ]);
    let tree = await stager.run(["write-tree"]);
    let changes = await changesBetween(git, base, tree);

    // Files that the agent staged or committed by force were not filtered by the rules above.
    const added = changes.filter((change) => !change.before);
    const declared = await submodulePaths(git);
    const bare = added
      .filter(({ path, after }) => after?.mode === gitlinkMode && !declared.includes(path))
      .map(({ path }) => path);
    const provided = added.map(({ path }) => path).filter((path) => isProvided(slot, path));
    const adopted = await adoptedAmong(slot, provided);
    const unwanted = [...bare, ...provided.filter((path) => !adopted.includes(path))];
    if (unwanted.length > 0) {
      await stager.update(["--force-remove"], unwanted);
      await stager.add(
        [],
        bare.map((path) => `${path}/`),
      );
      tree = await stager.run(["write-tree"]);
      changes = await changesBetween(git, base, tree);
    }

    const merging = readText(join(slot.gitDir, "MERGE_HEAD"))?.split("\n") ?? [];
    const { oversized, nested, flagged } = stager;
    const { listing, restaged } = stager;
    const [own, staged] = await Promise.all([
      withoutOthersChanges(slot, base, tree, changes),
      head ? stagedOnly(slot, restaged) : [],
    ]);
    const snapshot: Snapshot = {
      ...own,
      staged,
      isKnown: (path) =>
        ["\t", "\0? "].some((start) => ["\0", "/"].some((end) => listing.includes(start + path + end))),
      head: head || base,
      otherHeads: [...merging, readRebaseState(slot.gitDir, "orig-head") ?? ""].filter(Boolean),
      unfinished: unfinishedOperation(slot.gitDir),
      unmerged: [...stager.unmerged],
      oversized,
      nested,
      submodules,
      flagged,
    };
    const { mark } = stager;
    const canRecur = mark && head && own.tree === tree && declared.length + provided.length + bare.length === 0;
    if (canRecur && isPlain(snapshot)) rememberSnapshot(slot, { base, head, tree, changes, mark });
    return snapshot;
  });
}
