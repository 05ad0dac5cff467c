import { mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { namesIn, readText, statOf } from "../../base/files.js";
import { JsonDocument } from "./json-edit.js";

/** Gives a file's new text from its old. Undefined stands for no file. */
export type Rewrite = (text: string | undefined, file: string) => string | undefined;

function removeFile(checkout: string, name: string): void {
  rmSync(join(checkout, name));
  for (let folder = dirname(name); folder !== "."; folder = dirname(folder)) {
    const path = join(checkout, folder);
    if (!statOf(path)?.isDirectory() || namesIn(path).length > 0) return;
    rmdirSync(path);
  }
}

/** Works out every file before it writes any, so that one which cannot be read leaves all as they were. */
export function rewriteFiles(checkout: string, rewrites: Record<string, Rewrite>): string[] {
  const changes = Object.entries(rewrites).flatMap(([name, rewrite]) => {
    const path = join(checkout, name);
    const before = readText(path);
    const after = rewrite(before, path);
    const bom = before !== undefined && readFileSync(path, "utf8").startsWith("\uFEFF") ? "\uFEFF" : "";
    return after === before ? [] : [{ name, path, after, bom }];
  });
  for (const { name, path, after, bom } of changes) {
    // In place and not by renaming: instruction files are often links to one another.
    if (after === undefined && !statOf(path)?.isSymbolicLink()) removeFile(checkout, name);
    else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bom + (after ?? ""));
    }
  }
  return changes.map(({ name }) => name);
}

/** A file that `edit` leaves empty is removed. */
export function editJson(edit: (document: JsonDocument) => void): Rewrite {
  return (text, file) => {
    const document = new JsonDocument(file, text);
    const before = document.text;
    edit(document);
    if (document.text === before) return text;
    return document.isEmpty ? undefined : document.text;
  };
}

export function machinePathsNote(...files: string[]): string {
  return `Paths of this machine are now in ${files.join(" and ")}. Leave them out of your commits.`;
}

export function isPortable(ambit: string[]): boolean {
  return !ambit.some(isAbsolute);
}
