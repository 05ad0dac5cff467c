import { endOf, type JsonNode, parseJson, propertiesOf } from "../json-tree.js";
import type { Entry, Format } from "./tree.js";

function entryOf(key: string, start: number, value: JsonNode): Entry {
  const entries = propertiesOf(value).map((it) => entryOf(it.key, it.offset, it.value));
  return { key, start, end: endOf(value), entries: value.type === "object" ? entries : undefined };
}

export const format: Format = {
  hasBrackets: true,
  parse(text) {
    const root = parseJson(text);
    return root && entryOf("", root.offset, root);
  },
};
