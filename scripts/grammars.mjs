import { copyFileSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Node 20 cannot import TypeScript, so the list of languages is bundled first.
const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("../src/symbols/languages.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  write: false,
});
const { grammars } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

/** Copies tree-sitter's runtime and every language's grammars to where a bundle in `distDir` looks for them. */
export function copyGrammars(distDir) {
  const { resolve } = createRequire(import.meta.url);
  const folder = join(distDir, "grammars");
  mkdirSync(folder, { recursive: true });
  for (const file of [
    "web-tree-sitter/web-tree-sitter.wasm",
    // The write guard reads shell commands with it.
    "@vscode/tree-sitter-wasm/wasm/tree-sitter-bash.wasm",
    ...grammars.map(({ name }) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ]) {
    copyFileSync(resolve(file), join(folder, basename(file)));
  }
}
