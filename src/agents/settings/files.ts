import { mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { listFolder, readText, statOf } from "../../base/files.js";
import { JsonDocument } from "./json-edit.js";

/** Computes a file's new text from its old text. Undefined means that the file does not exist. */
export type Rewrite = (text: string | undefined, file: string) => string | undefined;

function removeFile(checkout: string, name: string): void {
  rmSync(join(checkout, name));
  for (let folder = dirname(name); folder !== "."; folder = dirname(folder)) {
    const path = join(checkout, folder);
    if (!statOf(path)?.isDirectory() || listFolder(path).length > 0) return;
    rmdirSync(path);
  }
}

/** Computes every new text before writing any, so that one invalid file leaves all files unchanged. */
export function rewriteFiles(checkout: string, rewrites: Record<string, Rewrite>): string[] {
  const changes = Object.entries(rewrites).flatMap(([name, rewrite]) => {
    const path = join(checkout, name);
    const before = readText(path);
    const after = rewrite(before, path);
    const bom = before !== undefined && readFileSync(path, "utf8").startsWith("\uFEFF") ? "\uFEFF" : "";
    return after === before ? [] : [{ name, path, after, bom }];
  });
  for (const { name, path, after, bom } of changes) {
    // Write in place instead of renaming, because instruction files are often links to each other.
    if (after === undefined && !statOf(path)?.isSymbolicLink()) removeFile(checkout, name);
    else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bom + (after ?? ""));
    }
  }
  return changes.map(({ name }) => name);
}

/** Edits a JSON file. The file is removed if the edit leaves it empty. */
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
  return `Ambit wrote paths that work only on this machine to ${files.join(" and ")}. Do not commit them.`;
}

export function isPortable(ambit: string[]): boolean {
  return !ambit.some(isAbsolute);
}
