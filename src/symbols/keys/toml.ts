import { parse as parseValue } from "smol-toml";
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { attempt } from "../../base/attempt.js";
import { divideList } from "./list.js";
import { canonicalRequirement, isRequirementList, repeatedPackages, requirementName } from "./requirements.js";
import { divideLines, type Entry, type Format } from "./tree.js";

/** Whether the list with this name has a Python requirement in each item. */
type IsNamedList = (name: string) => boolean;

function keyOf(node: AST.TOMLKeyValue | AST.TOMLTable): string {
  return getStaticTOMLValue(node.key).join(".");
}

function itemName(node: AST.TOMLContentNode): string | undefined {
  if (node.type === "TOMLValue") return requirementName(node.value);
  const pairs = node.type === "TOMLInlineTable" ? node.body : [];
  return requirementName(new Map(pairs.map((it) => [keyOf(it), it.value.type === "TOMLValue" && it.value.value])));
}

/** A table is one key of the document, however many dots its name has. The tables of one `[[list]]` are one value. */
function parse(text: string, isNamedList: IsNamedList): Entry | undefined {
  function entryOf(node: AST.TOMLKeyValue | AST.TOMLTable, at: string): Entry {
    const entry = { key: keyOf(node), start: node.range[0], end: node.range[1] };
    if (node.type === "TOMLTable") {
      const entries = node.kind === "standard" ? node.body.map((it) => entryOf(it, `${entry.key}.`)) : undefined;
      return { ...entry, entries };
    }
    if (node.value.type !== "TOMLArray" || !isNamedList(at + entry.key)) return entry;
    const { range, elements } = node.value;
    const items = elements.map((it) => ({ key: itemName(it) ?? "", start: it.range[0], end: it.range[1] }));
    return { ...entry, divide: (own, from, to) => divideList(text, own, { from, to, brackets: range, items }) };
  }

  const nodes = attempt(() => parseTOML(text).body[0].body);
  if (!nodes) return undefined;
  const entries: Entry[] = [];
  const lists = new Set<string>();
  for (const node of nodes) {
    const [entry, last] = [entryOf(node, ""), entries.at(-1)];
    const list = [...lists].find((name) => `${entry.key}.`.startsWith(`${name}.`));
    if (list === undefined) entries.push(entry);
    else if (last?.key === list) last.end = entry.end;
    // The list is spread over the file.
    else return undefined;
    if (node.type === "TOMLTable" && node.kind === "array") lists.add(list ?? entry.key);
  }
  return { key: "", start: 0, end: text.length, entries };
}

/** Calls `onList` for each list of requirements, and puts its result in the list's place. */
function meaningOf(text: string, isNamedList: IsNamedList, onList: (items: unknown[], name: string) => unknown) {
  function convert(value: unknown, name: string): unknown {
    if (Array.isArray(value)) {
      const items = value.map((item) => convert(item, `${name}.`));
      return isNamedList(name) ? onList(items, name) : items;
    }
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    return new Map(Object.entries(value).map(([key, it]) => [key, convert(it, name ? `${name}.${key}` : key)]));
  }
  return attempt(() => convert(parseValue(text, { integersAsBigInt: true }), ""));
}

function byPackage(items: unknown[]): Map<string, unknown[]> {
  const groups = new Map<string, unknown[]>();
  for (const item of items) {
    const name = requirementName(item) ?? "";
    groups.set(name, [...(groups.get(name) ?? []), item]);
  }
  return groups;
}

/** A second definition is a syntax error in TOML, so only the first such key can be found. */
function redefinedKey(text: string): string[] {
  try {
    parseTOML(text);
    return [];
  } catch (error) {
    if (!(error instanceof ParseError) || !/multiple times/.test(error.message)) return [];
    const start = text.lastIndexOf("\n", error.index) + 1;
    const [, bracket, key = ""] = /^\s*(\[*)([^=\]\n]*)/.exec(text.slice(start)) ?? [];
    const above = bracket ? undefined : attempt(() => parseTOML(text.slice(0, start)).body[0].body.at(-1));
    return [(above?.type === "TOMLTable" ? `${keyOf(above)}.` : "") + key.trim()];
  }
}

/** Poetry's tables have a key for each package, and `Flask` is the same package as `flask`. */
function respelledPackages(value: unknown, name: string): string[] {
  if (!(value instanceof Map)) return [];
  const keys: string[] = [...value.keys()];
  if (/^tool\.poetry\.(group\.[^.]+\.|dev-)?dependencies\.$/.test(name))
    return repeatedPackages(keys).map((key) => name + key);
  return keys.flatMap((key) => respelledPackages(value.get(key), `${name}${key}.`));
}

function formatWith(isNamedList: IsNamedList): Format {
  return {
    read: (text) => divideLines(text, () => parse(text, isNamedList)),
    value: (text) => meaningOf(text, isNamedList, byPackage),
    repeated(text) {
      const names: string[] = [];
      const collect = (items: unknown[], list: string) =>
        names.push(...repeatedPackages(items).map((name) => `${list}.${name}`));
      const value = meaningOf(text, isNamedList, collect);
      return value === undefined ? redefinedKey(text) : [...names, ...respelledPackages(value, "")];
    },
  };
}

export const format = formatWith(() => false);
export const pyproject: Format = { ...formatWith(isRequirementList), canonical: canonicalRequirement };
