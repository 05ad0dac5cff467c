// Builds dist/. With --no-types it skips the type declarations, which is faster.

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
    // The full licence texts are in THIRD-PARTY-NOTICES.txt.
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

// The CLI is CommonJS, which starts faster. It is one script, so that its compiled code can be cached.
const script = { format: "cjs", outExtension: { ".js": ".cjs" } };

const wholeScript = {
  ...script,
  supported: { "dynamic-import": false },
  // Use web-tree-sitter's CommonJS build. Its ES module declares its own `require`, which would hide the real one.
  alias: { "web-tree-sitter": createRequire(import.meta.url).resolve("web-tree-sitter") },
  define: { "import.meta.url": "__fileUrl" },
  banner: { js: '"use strict";const __fileUrl=require("node:url").pathToFileURL(__filename).href;' },
};

// Each of these modules gets its own script, loaded on first import, so that it does not slow down other commands. Such
// a script has its own copy of everything it imports, except for the other modules in this list.
const separateScripts = {
  // All scripts must share one copy, or `instanceof UserError` would fail between them.
  errors: "src/base/errors.ts",
  mcp: "src/mcp/main.ts",
  serve: "src/cli/serve.ts",
  pg: "src/store/pg.ts",
  github: "src/forge/github.ts",
  toml: "src/symbols/keys/toml.ts",
  yaml: "src/symbols/keys/yaml.ts",
  workflow: "src/checks/recipe/workflow-steps.ts",
};

const externalizeSeparateScripts = {
  name: "separate-scripts",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const source = join(resolveDir, path).replace(/\.js$/, ".ts");
      const name = Object.keys(separateScripts).find((name) => join(root, separateScripts[name]) === source);
      return name && { path: `./${name}.cjs`, external: true };
    }),
};

await Promise.all([
  bundle({
    entryPoints: { index: "src/index.ts" },
    format: "esm",
    splitting: true,
    // No subfolders, so that `import.meta.url` points into dist/ from every chunk.
    chunkNames: "[name]-[hash]",
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  }),
  bundle({ ...script, entryPoints: { hook: "src/hook/quick.ts" } }),
  bundle({
    ...wholeScript,
    entryPoints: { cli: "src/cli/main.ts", acp: "src/agents/acp/main.ts", ...separateScripts },
    plugins: [externalizeSeparateScripts],
  }),
]);

// The launcher reads cli.cjs as Latin-1, which is fastest. esbuild escapes non-ASCII text, except in regular
// expressions.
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

// Replace each file atomically and delete old files last, so that a running command never sees a partial file.
mkdirSync(dist, { recursive: true });
for (const [name, text] of files) {
  const temporary = join(dist, `.${name}.${process.pid}`);
  writeFileSync(temporary, text, { mode: name === "ambit.cjs" ? 0o755 : 0o644 });
  renameSync(temporary, join(dist, name));
}
for (const name of readdirSync(dist)) {
  if (name.endsWith(".js") && !files.has(name)) rmSync(join(dist, name), { force: true });
}
copyGrammars(dist);

// This folder is appended to an agent's PATH, so that the agent can run `ambit`.
mkdirSync(join(dist, "bin"), { recursive: true });
writeFileSync(join(dist, "bin", "ambit"), '#!/bin/sh\nexec node "$(dirname "$0")/../ambit.cjs" "$@"\n', {
  mode: 0o755,
});

if (!flags["no-types"]) writeDeclarations(root, join(dist, "types"));
