import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Writes the declarations that src/index.ts reaches, and no others. */
export function writeDeclarations(root, outDir) {
  const all = mkdtempSync(join(tmpdir(), "ambit-types-"));
  try {
    emit(root, all);
    const files = reachable(all);
    rmSync(outDir, { recursive: true, force: true });
    for (const file of files) cpSync(join(all, file), join(outDir, file));
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}

function emit(root, outDir) {
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  // Checking is the job of `npm run typecheck`. An install should not pay for it.
  const flags = ["--noCheck", "--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", "src"];
  const { status } = spawnSync(process.execPath, [tsc, ...flags, "--outDir", outDir], { cwd: root, stdio: "inherit" });
  if (status !== 0) throw new Error("TypeScript could not write the declarations.");
}

function reachable(directory) {
  const files = new Set(["index.d.ts"]);
  for (const file of files) {
    const code = readFileSync(join(directory, file), "utf8").replace(/^\s*\/\*.*?\*\//gms, "");
    for (const [, specifier] of code.matchAll(/\b(?:from |import |import\()["']([^"']+)["']/g)) {
      if (specifier.startsWith(".")) files.add(join(dirname(file), specifier.replace(/\.js$/, ".d.ts")));
      else if (!specifier.startsWith("node:")) {
        throw new Error(`The public types reach ${file}, which imports "${specifier}". Consumers will not have it.`);
      }
    }
  }
  return files;
}
