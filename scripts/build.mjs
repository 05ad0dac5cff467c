// Builds dist/. With --no-types it leaves the declarations alone, which is quicker.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.mjs";
import { thirdPartyNotices } from "./notices.mjs";

const { values: flags } = parseArgs({ options: { "no-types": { type: "boolean" } } });
const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: { ambit: "src/cli/main.ts", index: "src/index.ts" },
  outdir: dist,
  // Flat, so that `import.meta.url` leads to dist/ from whichever chunk a module ends up in.
  chunkNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minify: true,
  sourcemap: false,
  // A native addon cannot be bundled.
  external: ["@photostructure/sqlite"],
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  // The licences ship whole, in the notices file.
  legalComments: "none",
  metafile: true,
  write: false,
}).catch((error) => {
  if (!error.errors) throw error;
  process.exit(1); // esbuild has printed them.
});

const files = new Map(outputFiles.map((file) => [basename(file.path), file.text]));
files.set("ambit.js", `#!/usr/bin/env node\n${files.get("ambit.js").replace(/^#!.*\n/, "")}`);
files.set("THIRD-PARTY-NOTICES.txt", thirdPartyNotices(metafile, root));

// Each file is swapped in whole, and old ones go last, so that a command running from dist/ sees no half-written file.
mkdirSync(dist, { recursive: true });
for (const [name, text] of files) {
  const draft = join(dist, `.${name}.${process.pid}`);
  writeFileSync(draft, text, { mode: name === "ambit.js" ? 0o755 : 0o644 });
  renameSync(draft, join(dist, name));
}
for (const name of readdirSync(dist)) {
  if (name.endsWith(".js") && !files.has(name)) rmSync(join(dist, name), { force: true });
}

if (!flags["no-types"]) writeDeclarations(root, join(dist, "types"));
