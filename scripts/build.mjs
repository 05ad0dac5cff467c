// Builds dist/. With --no-types it leaves the declarations alone, which is quicker.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.mjs";
import { copyGrammars } from "./grammars.mjs";
import { thirdPartyNotices } from "./notices.mjs";
import { buildPages } from "./pages.mjs";

const { values: flags } = parseArgs({ options: { "no-types": { type: "boolean" } } });
const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

const files = new Map();
const outputs = {};

async function bundle(options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    outdir: dist,
    bundle: true,
    platform: "node",
    target: "node20",
    minify: true,
    // A native addon cannot be bundled.
    external: ["@photostructure/sqlite"],
    // The licences ship whole, in the notices file.
    legalComments: "none",
    metafile: true,
    write: false,
    ...options,
  }).catch((error) => {
    if (!error.errors) throw error;
    process.exit(1); // esbuild has printed them.
  });
  for (const file of outputFiles) files.set(basename(file.path), file.text);
  Object.assign(outputs, metafile.outputs);
}

// The command is CommonJS, which starts sooner, and is one script, so that its compiled code can be cached.
const script = { format: "cjs", outExtension: { ".js": ".cjs" } };

const wholeScript = {
  ...script,
  supported: { "dynamic-import": false },
  // Its ES module declares a `require` of its own, which hides the real one once imports are turned into calls.
  alias: { "web-tree-sitter": createRequire(import.meta.url).resolve("web-tree-sitter") },
  define: { "import.meta.url": "__fileUrl" },
  banner: { js: '"use strict";const __fileUrl=require("node:url").pathToFileURL(__filename).href;' },
};

// Modules that get a script of their own, which is read when first imported, so that no other command pays for it.
// Such a script has its own copy of all that it imports, except of the other modules in this list.
const apart = {
  // One copy for all, or `instanceof UserError` would fail between scripts.
  errors: "src/base/errors.ts",
  mcp: "src/mcp/main.ts",
  serve: "src/cli/serve.ts",
  pg: "src/store/pg.ts",
  github: "src/forge/github.ts",
};

const keepApart = {
  name: "keep-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const source = join(resolveDir, path).replace(/\.js$/, ".ts");
      const name = Object.keys(apart).find((name) => join(root, apart[name]) === source);
      return name && { path: `./${name}.cjs`, external: true };
    }),
};

await Promise.all([
  bundle({
    entryPoints: { index: "src/index.ts" },
    format: "esm",
    splitting: true,
    // Flat, so that `import.meta.url` leads to dist/ from whichever chunk a module ends up in.
    chunkNames: "[name]-[hash]",
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  }),
  bundle({ ...script, entryPoints: { hook: "src/hook/quick.ts" } }),
  bundle({ ...wholeScript, entryPoints: { cli: "src/cli/main.ts", ...apart }, plugins: [keepApart] }),
]);

// The launcher reads this as Latin-1, which is quickest. esbuild has escaped all but regular expressions already.
const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
files.set(
  "cli.cjs",
  `(function(require,__filename,__dirname){${files.get("cli.cjs").replace(/[\u0080-\uffff]/g, escaped)}\n})`,
);
await bundle({
  ...script,
  entryPoints: { ambit: "src/cli/launch.ts" },
  define: { BUILD: JSON.stringify(createHash("sha256").update(files.get("cli.cjs")).digest("hex").slice(0, 16)) },
  banner: { js: "#!/usr/bin/env node" },
});
Object.assign(outputs, await buildPages(root, join(dist, "web")));
files.set("THIRD-PARTY-NOTICES.txt", thirdPartyNotices({ outputs }, root));

// Each file is swapped in whole, and old ones go last, so that a command running from dist/ sees no half-written file.
mkdirSync(dist, { recursive: true });
for (const [name, text] of files) {
  const draft = join(dist, `.${name}.${process.pid}`);
  writeFileSync(draft, text, { mode: name === "ambit.cjs" ? 0o755 : 0o644 });
  renameSync(draft, join(dist, name));
}
for (const name of readdirSync(dist)) {
  if (name.endsWith(".js") && !files.has(name)) rmSync(join(dist, name), { force: true });
}
copyGrammars(dist);

// This folder ends an agent's PATH.
mkdirSync(join(dist, "bin"), { recursive: true });
writeFileSync(join(dist, "bin", "ambit"), '#!/bin/sh\nexec node "$(dirname "$0")/../ambit.cjs" "$@"\n', {
  mode: 0o755,
});

if (!flags["no-types"]) writeDeclarations(root, join(dist, "types"));
