import { join } from "node:path";
import { removeFolder } from "../base/folders.js";
import { makeSocketFolder } from "../base/platform/sockets.js";
import type { ProjectFiles } from "../base/project-files.js";
import { type Git, joinNul } from "./git.js";

export interface Commit {
  commit: string;
  tree: string;
}

export interface GitObject {
  id: string;
  type: string;
  size: number;
}

/** Looks up many names, such as `HEAD^{tree}` or `main:src`, in one process. */
export async function lookUp(git: Git, names: string[]): Promise<(GitObject | undefined)[]> {
  if (names.length === 0) return [];
  const { stdout } = await git.run(["cat-file", "--batch-check", "-z"], { input: joinNul(names) });
  let at = 0;
  return names.map((name) => {
    // Git echoes a missing name unchanged, and the name may contain line breaks.
    const end = stdout.indexOf("\n", stdout.startsWith(`${name} missing\n`, at) ? at + name.length : at);
    const line = stdout.slice(at, end);
    at = end + 1;
    const [, id, type, size] = /^([0-9a-f]+) (blob|tree|commit|tag) (\d+)$/.exec(line) ?? [];
    return id && type ? { id, type, size: Number(size) } : undefined;
  });
}

export async function resolveCommit(git: Git, name: string): Promise<Commit | undefined> {
  const [commit] = await lookUp(git, [`${name}^{commit}`]);
  if (!commit) return undefined;
  // Use the commit's id, because the name may point to another commit by now.
  return { commit: commit.id, tree: await git.line(["rev-parse", `${commit.id}^{tree}`]) };
}

export async function branchTip(git: Git, ref: string): Promise<Commit | undefined> {
  const lines = await git.line(["for-each-ref", "--format=%(refname) %(objectname) %(tree)", "--", ref]);
  const [, commit, tree] =
    lines
      .split("\n")
      .map((line) => line.split(" "))
      .find(([name]) => name === ref) ?? [];
  return commit && tree ? { commit, tree } : undefined;
}

export async function isAncestor(git: Git, ancestor: string, descendant: string): Promise<boolean> {
  if (ancestor === descendant) return true;
  return (await git.run(["merge-base", "--is-ancestor", ancestor, descendant], { exits: [0, 1, 128] })).code === 0;
}

export async function mergeBase(git: Git, a: string, b: string): Promise<string | undefined> {
  return (await git.line(["merge-base", a, b], { exits: [0, 1, 128] })) || undefined;
}

const ownIdentity = {
  GIT_AUTHOR_NAME: "Ambit",
  GIT_AUTHOR_EMAIL: "ambit@localhost",
  GIT_COMMITTER_NAME: "Ambit",
  GIT_COMMITTER_EMAIL: "ambit@localhost",
};

const noTime = { GIT_AUTHOR_DATE: "@0 +0000", GIT_COMMITTER_DATE: "@0 +0000" };

/** Creates a commit for Ambit's internal use. It never becomes part of a branch. A timeless one always gets the same id. */
export function privateCommit(
  git: Git,
  tree: string,
  parents: string[],
  message: string,
  { isTimeless = false } = {},
): Promise<string> {
  const parentFlags = [...new Set(parents)].flatMap((parent) => ["-p", parent]);
  return git.line(["commit-tree", ...parentFlags, "-m", message, tree], {
    env: { ...ownIdentity, ...(isTimeless && noTime) },
  });
}

/** Updates refs in one transaction. A ref whose value is undefined is deleted. */
export async function setRefs(git: Git, refs: Record<string, string | undefined>): Promise<void> {
  const commands = Object.entries(refs).map(([ref, id]) => (id ? `update ${ref} ${id}\n` : `delete ${ref}\n`));
  await git.run(["update-ref", "--stdin"], { input: commands.join("") });
}

export async function readBlob(git: Git, name: string): Promise<Buffer | undefined> {
  const { code, bytes } = await git.run(["cat-file", "blob", name], { exits: [0, 128] });
  return code === 0 ? bytes : undefined;
}

export async function projectFilesAt(git: Git, commit: string): Promise<ProjectFiles> {
  return {
    names: await git.records(["ls-tree", "--name-only", "-z", commit]),
    async text(name) {
      const bytes = await readBlob(git, `${commit}:${name}`);
      return bytes && new TextDecoder().decode(bytes);
    },
  };
}

export interface TreeEntry {
  mode: string;
  id: string;
}

export interface Change {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

export const gitlinkMode = "160000";
export const symlinkMode = "120000";

/** The queue often asks for the diff that the scope check has just read. Between two ids, that never changes. */
let lastDiff: { ids: string; records: string[] } | undefined;

/** Every path that differs between two trees. A rename is a deletion and an addition, since both are writes. */
export async function changesBetween(git: Git, from: string, to: string): Promise<Change[]> {
  const ids = `${from} ${to}`;
  if (lastDiff?.ids === ids) return parseChanges(lastDiff.records);
  const records = await git.records(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  if (/^[0-9a-f]{40,} [0-9a-f]{40,}$/.test(ids)) lastDiff = { ids, records };
  return parseChanges(records);
}

/** Reads the records of a raw diff without renames. */
export function parseChanges(records: string[]): Change[] {
  const entry = (mode = "", id = "") => (Number(mode) === 0 ? undefined : { mode, id });
  const changes: Change[] = [];
  for (let i = 0; i < records.length; i += 2) {
    // ":100644 100755 <before> <after> M", then the path
    const [beforeMode, afterMode, before, after] = (records[i] as string).slice(1).split(" ");
    changes.push({ path: records[i + 1] as string, before: entry(beforeMode, before), after: entry(afterMode, after) });
  }
  return changes;
}

/** An agent's scratch folder has Ambit's socket. In a sandbox it also has the TMPDIR in which other programs make theirs. */
const socketRoom = 30;

export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeSocketFolder(socketRoom);
  try {
    return await work(folder);
  } finally {
    await removeFolder(folder);
  }
}

/** Returns a copy of `tree` with these paths changed. An edit without an entry removes its path. */
export function editTree(git: Git, tree: string, edits: { path: string; entry?: TreeEntry }[]): Promise<string> {
  const none = { mode: "0", id: "0".repeat(tree.length) };
  const removalsFirst = edits.toSorted((a, b) => Number(Boolean(a.entry)) - Number(Boolean(b.entry)));
  const input = joinNul(removalsFirst.map(({ path, entry = none }) => `${entry.mode} ${entry.id}\t${path}`));
  return withScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    await git.run(["read-tree", tree], { env });
    await git.run(["update-index", "-z", "--index-info"], { env, input });
    return git.line(["write-tree"], { env });
  });
}

export async function entryAt(git: Git, root: string, path: string): Promise<TreeEntry | undefined> {
  const [mode, , id] = (await git.line(["--literal-pathspecs", "ls-tree", root, "--", path])).split(/[ \t]/);
  return mode && id ? { mode, id } : undefined;
}
