import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";

export function runtimeWasm(): Uint8Array {
  return read("web-tree-sitter/web-tree-sitter.wasm");
}

export function grammarWasm(grammar: string): Uint8Array {
  return read(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
}

/** The build copies these files next to the bundle. When Ambit runs from source, they are read from their packages. */
function read(specifier: string): Uint8Array {
  const bundled = new URL(`grammars/${basename(specifier)}`, import.meta.url);
  return readFileSync(existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(specifier));
}
