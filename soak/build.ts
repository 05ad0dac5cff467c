import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

export interface Patch {
  file: string;
  from: string;
  to: string;
}

/** The text of the patch's file with the patch applied. A plant patches each file at most once. */
export function patched({ file, from, to }: Patch): string {
  const parts = readFileSync(file, "utf8").split(from);
  if (parts.length !== 2)
    throw new Error(`${file} must contain this text exactly once. Update soak/plants.ts: ${from}`);
  return parts.join(to);
}

/** Builds a copy of the source, so that a long run is safe from edits and a planted fault never touches `dist/`. */
export async function buildCopy(folder: string, patches: Patch[] = []): Promise<string> {
  for (const name of ["src", "web", "scripts", "package.json", "tsconfig.json"].filter(existsSync))
    cpSync(name, join(folder, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  for (const patch of patches) writeFileSync(join(folder, patch.file), patched(patch));
  await promisify(execFile)(process.execPath, ["scripts/build.mjs", "--no-types"], { cwd: folder });
  return join(folder, "dist", "ambit.cjs");
}
