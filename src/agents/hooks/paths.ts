import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { isWithin, statOf } from "../../base/files.js";
import type { Edit } from "./edits.js";

const maxLinks = 40;

/**
 * The real path that a write to `path` would change, whether or not it exists. As in the kernel, a link is resolved
 * before a `..` that follows it.
 */
function resolveLinks(path: string, links: number): string {
  if (links > maxLinks) throw new Error(`${path} is a loop of symbolic links.`);
  const parent = dirname(path);
  if (parent === path) return path;
  const resolved = join(resolveLinks(parent, links), basename(path));
  const stats = statOf(resolved);
  if (!stats?.isSymbolicLink()) return stats ? realpathSync.native(resolved) : resolved;
  const target = readlinkSync(resolved);
  return resolveLinks(isAbsolute(target) ? target : dirname(resolved) + sep + target, links + 1);
}

/** The file that an edit changes. Deleting a link changes the link, not the file that it points to. */
export function fileOfEdit(cwd: string, { path, deletes }: Edit): string {
  const given = isAbsolute(path) ? path : cwd + sep + path;
  return deletes ? join(resolveLinks(dirname(given), 0), basename(given)) : resolveLinks(given, 0);
}

/** A file's path relative to a workspace. Undefined if the file is outside the workspace, or inside `.git`. */
export function pathIn(workspace: string, file: string): string | undefined {
  const path = relative(workspace, file);
  return path && isWithin(workspace, file) && !/(^|\/)\.git(\/|$)/i.test(path) ? path : undefined;
}
