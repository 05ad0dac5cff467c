// Bundles a TypeScript entry file and runs it, since Node 20 cannot run TypeScript itself.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [entry, ...args] = process.argv.slice(2);
if (!entry) {
  console.error("Usage: node scripts/run-ts.mjs ENTRY.ts [ARGUMENT…]");
  process.exit(2);
}

// Inside node_modules, so that packages resolve from the bundle as they do from the source.
const cache = fileURLToPath(new URL("../node_modules/.cache", import.meta.url));
mkdirSync(cache, { recursive: true });
const folder = mkdtempSync(join(cache, "run-ts-"));
try {
  const outfile = join(folder, "entry.mjs");
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["@photostructure/sqlite", "web-tree-sitter", "playwright-core"],
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  });
  // Ctrl-C reaches the child too; waiting for it lets the bundle be removed.
  process.on("SIGINT", () => {});
  const [code] = await once(spawn(process.execPath, [outfile, ...args], { stdio: "inherit" }), "exit");
  process.exitCode = code ?? 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
