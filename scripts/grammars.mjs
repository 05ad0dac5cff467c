import { copyFileSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";

const GRAMMARS = ["typescript", "tsx", "javascript", "python", "go", "rust", "java"];

/** Puts tree-sitter's runtime and grammars where a bundle in `distDir` looks for them. */
export function copyGrammars(distDir) {
  const { resolve } = createRequire(import.meta.url);
  const folder = join(distDir, "grammars");
  mkdirSync(folder, { recursive: true });
  for (const file of [
    "web-tree-sitter/web-tree-sitter.wasm",
    ...GRAMMARS.map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ]) {
    copyFileSync(resolve(file), join(folder, basename(file)));
  }
}
