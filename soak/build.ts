import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

export interface Patch {
  file: string;
  from: string;
  to: string;
}

/** Builds a copy of the source, so that a long run is safe from edits and a planted fault never touches `dist/`. */
export function buildCopy(folder: string, patch?: Patch): string {
  for (const name of ["src", "web", "scripts", "package.json", "tsconfig.json"].filter(existsSync))
    cpSync(name, join(folder, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  if (patch) {
    const parts = readFileSync(patch.file, "utf8").split(patch.from);
    if (parts.length !== 2)
      throw new Error(`${patch.file} must contain this text exactly once. Update soak/plants.ts: ${patch.from}`);
    writeFileSync(join(folder, patch.file), parts.join(patch.to));
  }
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { cwd: folder, stdio: "inherit" });
  return join(folder, "dist", "ambit.cjs");
}
