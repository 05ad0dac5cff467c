// The package's default entry is UMD, which cannot be bundled.
import { type Node, type ParseError, parseTree, visit } from "jsonc-parser/lib/esm/main.js";
import { attempt } from "../base/attempt.js";

/** The functions that walk a tree are recursive. An object counts twice, for itself and its property. */
const MAX_DEPTH = 400;

export type JsonNode = Node;

export interface JsonProperty {
  key: string;
  /** The offset of the key in the text. */
  offset: number;
  value: JsonNode;
}

export function isJson(path: string): boolean {
  return /\.jsonc?$/i.test(path);
}

/** Parses JSON that may have comments and trailing commas, like `tsconfig.json`. Undefined on any error. */
export function parseJson(text: string): JsonNode | undefined {
  const errors: ParseError[] = [];
  // The parser reports syntax errors in `errors`, but throws if the nesting overflows the stack.
  const root = attempt(() => parseTree(text, errors, { allowTrailingComma: true }));
  return root && errors.length === 0 && !isDeeperThan(root, MAX_DEPTH) ? root : undefined;
}

function isDeeperThan(node: JsonNode, depth: number): boolean {
  return depth < 0 || (node.children ?? []).some((child) => isDeeperThan(child, depth - 1));
}

export function commentsIn(text: string): string[] {
  const comments: string[] = [];
  visit(
    text,
    { onComment: (offset, length) => void comments.push(text.slice(offset, offset + length)) },
    { allowTrailingComma: true },
  );
  return comments;
}

export function endOf(node: JsonNode): number {
  return node.offset + node.length;
}

/** An object's properties in file order, including duplicate keys. Other values have none. */
export function propertiesOf(node: JsonNode): JsonProperty[] {
  if (node.type !== "object") return [];
  return (node.children ?? []).map(({ offset, children }) => {
    const [key, value] = children as [JsonNode, JsonNode];
    return { key: key.value, offset, value };
  });
}

/** Yields every property at every depth, with the keys and indexes that lead to it. */
export function* allProperties(node: JsonNode, path: string[] = []): Generator<{ path: string[]; value: JsonNode }> {
  if (node.type === "array") {
    for (const [index, element] of (node.children ?? []).entries())
      yield* allProperties(element, [...path, String(index)]);
  }
  for (const { key, value } of propertiesOf(node)) {
    yield { path: [...path, key], value };
    yield* allProperties(value, [...path, key]);
  }
}
