import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { isWithin, statOf } from "../../base/files.js";
import type { Edit } from "./edits.js";

const mostLinks = 40;

/** Where a write to `path` would arrive, whether or not anything is there yet. `..` counts after a link, as for the kernel. */
function follow(path: string, links: number): string {
  if (links > mostLinks) throw new Error(`${path} is a loop of symbolic links.`);
  const parent = dirname(path);
  if (parent === path) return path;
  const placed = join(follow(parent, links), basename(path));
  const stats = statOf(placed);
  if (!stats?.isSymbolicLink()) return stats ? realpathSync.native(placed) : placed;
  const target = readlinkSync(placed);
  return follow(isAbsolute(target) ? target : dirname(placed) + sep + target, links + 1);
}

/** The file that an edit changes. Deleting a link leaves what it points to alone. */
export function fileOfEdit(cwd: string, { path, deletes }: Edit): string {
  const given = isAbsolute(path) ? path : cwd + sep + path;
  return deletes ? join(follow(dirname(given), 0), basename(given)) : follow(given, 0);
}

/** A file's path in a workspace's tree. Undefined if it lies outside, or in git's own files. */
export function pathIn(workspace: string, file: string): string | undefined {
  const path = relative(workspace, file);
  return path && isWithin(workspace, file) && !/(^|\/)\.git(\/|$)/i.test(path) ? path : undefined;
}
