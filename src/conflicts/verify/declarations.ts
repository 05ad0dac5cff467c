import { largestTextMb } from "../../git/text.js";
import { hasSymbols } from "../../symbols/languages.js";
import type { Blob } from "../worktree/blobs.js";
import { otherSide, type Side, sides } from "../worktree/versions.js";
import { areAlike, saysSomething, timesIn, wordsOf } from "./likeness.js";
import type { Examined, Traces } from "./traces.js";

interface Declaration {
  name: string;
  /** The name without those of the declarations around it. */
  own: string;
  parent: string | undefined;
  lines: string[];
  /** The line that names it. */
  head: string;
}

// Every attempt asks for the same three versions of each file.
const mostRemembered = 60;
const remembered = new Map<string, Declaration[] | undefined>();

/** Undefined if the file does not parse. */
async function declarationsOf(path: string, blob: Blob | undefined): Promise<Declaration[] | undefined> {
  if (!blob?.text) return [];
  const key = `${blob.id} ${path}`;
  const declarations = remembered.has(key) ? remembered.get(key) : await parse(path, blob.text);
  remembered.delete(key);
  remembered.set(key, declarations);
  if (remembered.size > mostRemembered) remembered.delete(remembered.keys().next().value as string);
  return declarations;
}

async function parse(path: string, source: string): Promise<Declaration[] | undefined> {
  if (source.length > largestTextMb * 2 ** 20) return undefined;
  const found = await (await import("../../symbols/outline.js")).outline(path, source);
  return found?.parts
    .filter(({ role }) => role === "symbol")
    .map(({ name, parent, startLine, endLine }) => {
      const own = parent?.name && name.startsWith(`${parent.name}.`) ? name.slice(parent.name.length + 1) : name;
      const lines = found.lines.slice(startLine - 1, endLine);
      const code = lines.filter(({ comment }) => !comment).map(({ text }) => text);
      const head = code.find((text) => text.includes(own.split(".").at(-1) as string)) ?? code[0] ?? "";
      return { name, own, parent: parent?.name, lines: lines.map(({ text }) => text), head };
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

  const arrived: Declaration[] = [];
  const unparsed: string[] = [];
  for (const file of traces.files.filter(({ path, result }) => result && hasSymbols(path))) {
    const now = await declarationsOf(file.path, file.result);
    const before = new Set<string>();
    for (const side of sides)
      for (const { name } of (await declarationsOf(file.path, file[side])) ?? []) before.add(name);
    arrived.push(...(now ?? []).filter(({ name }) => !before.has(name)));
    if (!now) unparsed.push(...file.gained);
  }
  const lost = missing.filter(({ declaration: { own, lines, head } }) => {
    const [words, headWords] = [wordsOf(lines), wordsOf([head])];
    return (
      !arrived.some((other) => other.own === own || areAlike(words, wordsOf(other.lines))) &&
      !unparsed.some((line) => areAlike(headWords, wordsOf([line])))
    );
  });
  // A class stands for its methods.
  return lost
    .filter(
      ({ file, declaration }) => !lost.some((it) => it.file === file && it.declaration.name === declaration.parent),
    )
    .map(({ file, side, declaration }) => ({ file, side, name: declaration.name }));
}

async function missingFrom(file: Examined, side: Side): Promise<Declaration[]> {
  const { path, counts } = file;
  // Parsing is the costly part, and no declaration is gone while every line that the side added is there.
  const isShort = ([line, times]: [string, number]) => {
    const added = times - (counts.base.get(line) ?? 0);
    const others = counts[otherSide(side)].get(line) ?? 0;
    return added > 0 && (counts.result.get(line) ?? 0) < added + others && saysSomething(line);
  };
  if (![...counts[side]].some(isShort)) return [];
  const declared = (await declarationsOf(path, file[side])) ?? [];
  const before = await declarationsOf(path, file.base);
  const old = new Set(before?.map(({ name }) => name));
  const added = declared.filter(
    ({ name, head }) =>
      (before ? !old.has(name) : timesIn(counts.base, head) === 0) && timesIn(counts.provisional, head) > 0,
  );
  if (added.length === 0) return [];
  const now = await declarationsOf(path, file.result);
  const names = new Set(now?.map(({ name }) => name));
  return added.filter(({ name, head }) =>
    now ? !names.has(name) : timesIn(counts.result, head) < timesIn(counts[side], head),
  );
}
