import { setFlagsFromString } from "node:v8";
import type { Node, Parser } from "web-tree-sitter";
import { grammarWasm, runtimeWasm } from "./wasm.js";

let runtime: ReturnType<typeof loadRuntime> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/**
 * Parses `text` and calls `read` with its tree, which is freed afterwards. Undefined if the text has a syntax error.
 */
export async function withTree<T>(grammar: string, text: string, read: (root: Node) => T): Promise<T | undefined> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  try {
    return !tree || tree.rootNode.hasError ? undefined : read(tree.rootNode);
  } finally {
    tree?.delete();
  }
}

async function loadRuntime() {
  // Turn off the WebAssembly optimiser. In a short process it costs more time than it saves, and delays the exit.
  setFlagsFromString("--liftoff-only");
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init({ wasmBinary: runtimeWasm() });
  return treeSitter;
}

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const language = await Language.load(grammarWasm(grammar));
  return new Parser().setLanguage(language);
}
