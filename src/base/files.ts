import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { attempt } from "./attempt.js";
import { failedWith } from "./errors.js";

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (failedWith(error, "ENOENT", "ENOTDIR", "EISDIR", "ESRCH")) return undefined;
    throw error;
  }
}

/** Reads a file as UTF-8, without its BOM. Returns undefined if the file does not exist. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => lstatSync(path));
}

export function listFolder(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

/** Reads one of Ambit's own small files. A damaged or unreadable one counts as missing, so that it is made again. */
export function readJson<T>(path: string): T | undefined {
  try {
    return JSON.parse(readText(path) ?? "null") ?? undefined;
  } catch (error) {
    if (error instanceof SyntaxError || failedWith(error, "EACCES")) return undefined;
    throw error;
  }
}

/** Writes atomically: readers see the old content or the new, even if this process is killed. */
export function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, JSON.stringify(value));
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/**
 * An absolute path as git and the kernel report it: through no symbolic link, and in the disk's own case. On macOS, /tmp
 * and /var are links. The end of the path need not exist.
 */
export function realPath(path: string): string {
  const real = attempt(() => realpathSync.native(path));
  return real ?? (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)));
}

export function isWithin(folder: string, path: string): boolean {
  const relativePath = relative(folder, path);
  return relativePath.split(sep)[0] !== ".." && !isAbsolute(relativePath);
}

export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
