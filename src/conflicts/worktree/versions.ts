import type { Git } from "../../git/git.js";
import { type Blob, readBlobs } from "./blobs.js";
import type { Layout } from "./layout.js";

export const sides = ["current", "incoming"] as const;
export type Side = (typeof sides)[number];

export function otherSide(side: Side): Side {
  return side === "current" ? "incoming" : "current";
}

/** One file before, during and after a merge. A version is undefined if the file does not exist there. */
export type Versions = { path: string } & Record<"base" | Side | "provisional" | "result", Blob | undefined>;

export function conflictPaths({ conflicts }: Layout): string[] {
  return conflicts.flatMap(({ paths }) => paths);
}

/** Prefers git's index stages, because they follow renames. */
export async function versionsOf(git: Git, layout: Layout, paths: string[], tree: string): Promise<Versions[]> {
  const files = [...new Set(paths)].map((path) => {
    const related = layout.conflicts.find(({ paths }) => paths.includes(path))?.paths ?? [];
    const staged = (number: number, among: string[]) =>
      layout.stages.find((stage) => stage.stage === number && among.includes(stage.path))?.id;
    return {
      path,
      base: staged(1, [path]) ?? staged(1, related) ?? `${layout.base}:${path}`,
      current: staged(2, [path]) ?? `${layout.current}:${path}`,
      incoming: staged(3, [path]) ?? `${layout.incoming}:${path}`,
      provisional: `${layout.provisional}:${path}`,
      result: `${tree}:${path}`,
    };
  });
  const blobs = await readBlobs(
    git,
    files.flatMap(({ path: _, ...names }) => Object.values(names)),
  );
  return files.map(({ path, base, current, incoming, provisional, result }) => ({
    path,
    base: blobs.get(base),
    current: blobs.get(current),
    incoming: blobs.get(incoming),
    provisional: blobs.get(provisional),
    result: blobs.get(result),
  }));
}

/** The lines of a blob, without line breaks. */
export function linesOf(blob: Blob | undefined): string[] {
  const lines = (blob?.text ?? "").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
