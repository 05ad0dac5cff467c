// What a set-up has left in a worktree, and whether a copy of that would do the same in another worktree.

import { createReadStream, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as yieldToTimers } from "node:timers/promises";
import { statOf } from "../../base/files.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { Git } from "../../git/git.js";
import { statusOf } from "../../git/status.js";
import type { Copies } from "../copy.js";
import { submodulePaths } from "../submodules.js";

/** A `template` is a text file that names its worktree. Each copy of it gets the name of its own. */
export type Item = { path: string } & (
  | { kind: "folder" | "file" | "template"; mode: number; mtimeMs: number; size: number }
  | { kind: "link"; target: string }
);

/** Where installers write the worktree's path as plain text: scripts, pnpm's records, virtualenvs and editable installs. */
const templates =
  /(^|\/)(\.?bin\/[^/]+|node_modules\/\.(modules\.yaml|pnpm-workspace-state[^/]*)|pyvenv\.cfg|site-packages\/([^/]+\.(pth|egg-link)|_[^/]*editable[^/]*\.py|[^/]+\.dist-info\/direct_url\.json))$/;

/** Python corrects the path in such a file when it loads it. */
const bytecode = /__pycache__\/([^/]+)\.cpython-\d+(?:\.opt-\d)?\.pyc$/;

/** Without a virtualenv in the worktree, these install to a place outside it. */
const pythonInstallers = /\b(pip[\d.]*|uv|poetry|pdm|pipenv)\b/;

const chunkBytes = 2 ** 22;

async function hasText(file: string, size: number, text: string): Promise<boolean> {
  if (size <= chunkBytes) return readFileSync(file).includes(text);
  let tail = Buffer.alloc(0);
  for await (const chunk of createReadStream(file, { highWaterMark: chunkBytes })) {
    const bytes = Buffer.concat([tail, chunk]);
    if (bytes.includes(text)) return true;
    tail = bytes.subarray(-text.length);
  }
  return false;
}

/** Returns undefined for what cannot be moved. Worktrees have one parent folder, so their paths differ only in the name. */
async function itemAt(slot: Slot, path: string): Promise<Item | undefined> {
  const [file, name] = [join(slot.path, path), basename(slot.path)];
  if (path.includes(name)) return undefined;
  const stats = lstatSync(file);
  if (stats.isSymbolicLink()) {
    const target = readlinkSync(file);
    const isMovable = !target.includes(name) || `${target}/`.startsWith(`${slot.path}/`);
    return isMovable ? { path, kind: "link", target } : undefined;
  }
  const { mode, mtimeMs, size } = stats;
  const facts = { path, mode, mtimeMs, size };
  if (stats.isDirectory()) return { ...facts, kind: "folder" };
  if (!stats.isFile()) return undefined;
  if (bytecode.test(path) || !(await hasText(file, size, name))) return { ...facts, kind: "file" };
  return templates.test(path) && !(await hasText(file, size, "\0")) ? { ...facts, kind: "template" } : undefined;
}

/** Bytecode is valid for any source of the same time and size, so it goes only with a source that is copied as it is. */
function withoutStrayBytecode(items: Item[]): Item[] {
  const files = new Set(items.filter(({ kind }) => kind === "file").map(({ path }) => path));
  return items.filter(({ path }) => files.has(path.replace(bytecode, "$1.py")) || !bytecode.test(path));
}

async function hasChangedSubmodule(git: Git): Promise<boolean> {
  for (const path of await submodulePaths(git)) {
    if (!statOf(join(git.cwd, path, ".git"))) continue;
    const inner = new Git(join(git.cwd, path));
    const changes = await statusOf(inner, ["--untracked-files=normal", "--ignored"]);
    if (changes.length > 0 || (await hasChangedSubmodule(inner))) return true;
  }
  return false;
}

function hasChangedCopy({ path, copied = [] }: Slot, { from }: Copies): boolean {
  return copied.some(
    (file) => !statOf(join(path, file)) || !readFileSync(join(path, file)).equals(readFileSync(join(from, file))),
  );
}

const itemsPerTurn = 200;

/** Lists all that a set-up made, each folder before its content. Returns undefined if a copy could not stand for it. */
export async function contentsOf(
  slot: Slot,
  command: string,
  copies: Copies,
  signal: AbortSignal,
): Promise<Item[] | undefined> {
  const git = gitIn(slot);
  const listing = await git.records(["ls-files", "-z", "-v", "--cached", "--others", "--directory"]);
  const hidesEdits = listing.some((record) => /^[a-zS]/.test(record));
  if (hidesEdits || hasChangedCopy(slot, copies) || (await hasChangedSubmodule(git))) return undefined;

  const paths = listing.filter((record) => record.startsWith("?")).map((record) => record.slice(2).replace(/\/$/, ""));
  const copied = new Set(slot.copied);
  const items: Item[] = [];
  for (const path of paths) {
    if (copied.has(path)) continue;
    const item = await itemAt(slot, path);
    if (!item) return undefined;
    // Heartbeats must continue while a large folder is read.
    if (items.push(item) % itemsPerTurn === 0) await yieldToTimers();
    signal.throwIfAborted();
    if (item.kind === "folder") for (const name of readdirSync(join(slot.path, path))) paths.push(`${path}/${name}`);
  }
  const hasVirtualenv = items.some(({ path }) => basename(path) === "pyvenv.cfg");
  if (pythonInstallers.test(command) && !hasVirtualenv) return undefined;
  // A set-up that made no file did its work somewhere else.
  return items.some(({ kind }) => kind !== "folder") ? withoutStrayBytecode(items) : undefined;
}
