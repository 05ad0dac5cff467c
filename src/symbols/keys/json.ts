import { endOf, type JsonNode, parseJson, propertiesOf } from "../json-tree.js";
import { divideLines, type Entry, type Format } from "./tree.js";

function entryOf(key: string, start: number, value: JsonNode): Entry {
  const entries = propertiesOf(value).map((it) => entryOf(it.key, it.offset, it.value));
  return { key, start, end: endOf(value), entries: value.type === "object" ? entries : undefined };
}

function parse(text: string): Entry | undefined {
  const root = parseJson(text);
  return root && entryOf("", root.offset, root);
}

function meaningOf(node: JsonNode): unknown {
  if (node.type === "object") return new Map(propertiesOf(node).map(({ key, value }) => [key, meaningOf(value)]));
  return node.type === "array" ? (node.children ?? []).map(meaningOf) : node.value;
}

export const format: Format = {
  read: (text) => divideLines(text, parse, { hasBrackets: true }),
  value(text) {
    const root = parseJson(text);
    return root && meaningOf(root);
  },
};
