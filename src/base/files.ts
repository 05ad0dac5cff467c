import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, type Stats, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { failedWith } from "./errors.js";

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (failedWith(error, "ENOENT", "ENOTDIR", "EISDIR", "ESRCH")) return undefined;
    throw error;
  }
}

/** The file as UTF-8 without its BOM. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)));
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => lstatSync(path));
}

export function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

export function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text ? (JSON.parse(text) as T) : undefined;
}

/** Readers see the old content or the new, even if this process is killed. */
export function writeJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(value));
  renameSync(draft, path);
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
