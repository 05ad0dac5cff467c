import { maxTextMb } from "../../git/text.js";
import { hasSymbols } from "../../symbols/languages.js";
import { localTo } from "../../symbols/parts.js";
import type { Blob } from "../worktree/blobs.js";
import { otherSide, type Side, sides } from "../worktree/versions.js";
import { areSimilar, countIn, hasWords, wordsOf } from "./similarity.js";
import type { Examined, Traces } from "./traces.js";

interface Declaration {
  name: string;
  /** The name without the names of the enclosing declarations. */
  own: string;
  parent: string | undefined;
  /** What tells it from its overloads. */
  slot: string | null;
  lines: string[];
  /** The line that contains the name. */
  head: string;
}

// Outlines are cached, because every attempt needs the same three versions of each file.
const maxCached = 60;
const cache = new Map<string, Declaration[] | undefined>();

/** Returns undefined if the file cannot be parsed. */
async function declarationsOf(path: string, blob: Blob | undefined): Promise<Declaration[] | undefined> {
  if (!blob?.text) return [];
  const key = `${blob.id} ${path}`;
  const declarations = cache.has(key) ? cache.get(key) : await parse(path, blob.text);
  cache.delete(key);
  cache.set(key, declarations);
  if (cache.size > maxCached) cache.delete(cache.keys().next().value as string);
  return declarations;
}

async function parse(path: string, source: string): Promise<Declaration[] | undefined> {
  if (source.length > maxTextMb * 2 ** 20) return undefined;
  const found = await (await import("../../symbols/outline.js")).outline(path, source);
  return found?.parts
    .filter((part) => part.role === "symbol" && !localTo(part))
    .map(({ name, parent, slot, startLine, endLine }) => {
      const own = parent?.name && name.startsWith(`${parent.name}.`) ? name.slice(parent.name.length + 1) : name;
      const lines = found.lines.slice(startLine - 1, endLine);
      const code = lines.filter(({ comment }) => !comment).map(({ text }) => text);
      const head = code.find((text) => text.includes(own.split(".").at(-1) as string)) ?? code[0] ?? "";
      return { name, own, parent: parent?.name, slot, lines: lines.map(({ text }) => text), head };
    });
}

/** The declarations that a side added and that are nowhere in the result, under any name. */
export async function lostDeclarations(traces: Traces): Promise<{ file: Examined; side: Side; name: string }[]> {
  const missing: { file: Examined; side: Side; declaration: Declaration }[] = [];
  for (const file of traces.files.filter(({ path }) => hasSymbols(path))) {
    for (const side of sides) {
      missing.push(...(await missingFrom(file, side)).map((declaration) => ({ file, side, declaration })));
    }
  }
  if (missing.length === 0) return [];

  const newInResult: Declaration[] = [];
  const unparsed: string[] = [];
  for (const file of traces.files.filter(({ path, result }) => result && hasSymbols(path))) {
    const now = await declarationsOf(file.path, file.result);
    const before = new Set<string>();
    for (const side of sides)
      for (const { name } of (await declarationsOf(file.path, file[side])) ?? []) before.add(name);
    newInResult.push(...(now ?? []).filter(({ name }) => !before.has(name)));
    if (!now) unparsed.push(...file.gained);
  }
  const lost = missing.filter(({ declaration: { own, lines, head } }) => {
    const [words, headWords] = [wordsOf(lines), wordsOf([head])];
    return (
      !newInResult.some((other) => other.own === own || areSimilar(words, wordsOf(other.lines))) &&
      !unparsed.some((line) => areSimilar(headWords, wordsOf([line])))
    );
  });
  // If a class is lost, do not list its methods too.
  return lost
    .filter(
      ({ file, declaration }) => !lost.some((it) => it.file === file && it.declaration.name === declaration.parent),
    )
    .map(({ file, side, declaration }) => ({ file, side, name: declaration.name }));
}

async function missingFrom(file: Examined, side: Side): Promise<Declaration[]> {
  const { path, counts } = file;
  // Parsing is slow, so skip it if every line that the side added is still there. No declaration can be lost then.
  const isShort = ([line, times]: [string, number]) => {
    const added = times - (counts.base.get(line) ?? 0);
    const others = counts[otherSide(side)].get(line) ?? 0;
    return added > 0 && (counts.result.get(line) ?? 0) < added + others && hasWords(line);
  };
  if (![...counts[side]].some(isShort)) return [];
  const declared = (await declarationsOf(path, file[side])) ?? [];
  const before = await declarationsOf(path, file.base);
  const isNew = before && absentFrom(before, declared);
  const added = declared.filter(
    (it) => (isNew ? isNew(it) : countIn(counts.base, it.head) === 0) && countIn(counts.provisional, it.head) > 0,
  );
  if (added.length === 0) return [];
  const now = await declarationsOf(path, file.result);
  if (now) return added.filter(absentFrom(now, declared));
  return added.filter(({ head }) => countIn(counts.result, head) < countIn(counts[side], head));
}

/** A test for those of `declared` that `others` lack. Where they have as many overloads, one may only have changed. */
function absentFrom(others: Declaration[], declared: Declaration[]): (declaration: Declaration) => boolean {
  const [there, here] = [slotsByName(others), slotsByName(declared)];
  return ({ name, slot }) => {
    const slots = there.get(name);
    return !slots || (slot !== null && !slots.has(slot) && slots.size < (here.get(name)?.size ?? 0));
  };
}

function slotsByName(declarations: Declaration[]): Map<string, Set<string | null>> {
  const slots = new Map<string, Set<string | null>>();
  for (const { name, slot } of declarations) slots.set(name, (slots.get(name) ?? new Set()).add(slot));
  return slots;
}
