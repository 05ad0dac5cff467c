import { setFlagsFromString } from "node:v8";
import type { Node, Parser, Tree } from "web-tree-sitter";
import { grammarWasm, runtimeWasm } from "./wasm.js";

let runtime: ReturnType<typeof loadRuntime> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** Recovering from syntax errors can take quadratic time. */
const MAX_PARSE_MS = 10_000;

/**
 * Parses `text` and calls `read` with its tree, which is freed afterwards. Undefined if the text has a syntax error, or
 * is too large or too deeply nested for the parser or for `read`, which then throws a RangeError.
 */
export async function withTree<T>(grammar: string, text: string, read: (root: Node) => T): Promise<T | undefined> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  const deadline = performance.now() + MAX_PARSE_MS;
  let tree: Tree | null = null;
  try {
    tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
    return !tree || tree.rootNode.hasError ? undefined : read(tree.rootNode);
  } catch (error) {
    // WebAssembly throws a RuntimeError when it runs out of stack or memory.
    if (error instanceof RangeError || (error instanceof Error && error.name === "RuntimeError")) return undefined;
    throw error;
  } finally {
    if (tree) tree.delete();
    // A parser that was cut off would continue with the old text.
    else parsers.delete(grammar);
  }
}

async function loadRuntime() {
  // Turn off the WebAssembly optimiser. In a short process it costs more time than it saves, and delays the exit.
  setFlagsFromString("--liftoff-only");
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init({ wasmBinary: runtimeWasm() });
  return treeSitter;
}

export async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const language = await Language.load(grammarWasm(grammar));
  return new Parser().setLanguage(language);
}
