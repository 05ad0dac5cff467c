// The `#` lines of C, C++ and C#. The grammars accept them only in some places, so they are taken out before parsing.

import { applyEdits, countBreaks, type Draft, draftOf, type Edit } from "./rewrite.js";

const DIRECTIVE = /^[ \t]*#[ \t]*(\w*)((?:[^\n]*\\[ \t\r]*\n)*[^\n]*)/gm;
/** Code that is nested more deeply is generated. */
const MAX_NESTING = 64;

export interface Directive {
  from: number;
  to: number;
  word: string;
  /** The code after the word. */
  rest: string;
}

function directivesOf({ code }: Draft): Directive[] {
  return [...code.matchAll(DIRECTIVE)].map(({ index, 0: text, 1: word = "", 2: rest = "" }) => ({
    from: index,
    to: index + text.length,
    word,
    rest: rest.trim(),
  }));
}

/** Each `#if` with its `#elif`, `#else` and `#endif`, inner blocks first. Undefined if they do not pair up. */
function blocksOf(directives: Directive[]): Directive[][] | undefined {
  const open: Directive[][] = [];
  const closed: Directive[][] = [];
  for (const directive of directives) {
    if (/^if(n?def)?$/.test(directive.word)) open.push([]);
    else if (!/^(elif(n?def)?|else|endif)$/.test(directive.word)) continue;
    const block = open.at(-1);
    if (!block || open.length > MAX_NESTING) return undefined;
    block.push(directive);
    if (directive.word === "endif") closed.push(...open.splice(-1));
  }
  return open.length === 0 ? closed : undefined;
}

/** Whether a branch is whole statements or declarations, so that the next branch can simply follow it. */
function standsAlone(branch: string): boolean {
  const code = branch.replace(DIRECTIVE, "").trim();
  const count = (bracket: string) => code.split(bracket).length;
  return /(^|[;}])$/.test(code) && count("{") === count("}") && count("(") === count(")") && !/^(else\b|\{)/.test(code);
}

/** The branches to take out: those under `#if 0`, and all but the first where they are forms of one piece of code. */
function unreadBranches({ code }: Draft, block: Directive[]): Edit[] {
  const branches = block.slice(0, -1).map(({ to, word, rest }, index) => ({
    from: to,
    to: block[index + 1]?.from ?? to,
    isOff: word.endsWith("if") && /^(0|false)$/.test(rest),
  }));
  const live = branches.filter(({ isOff }) => !isOff);
  const start = block[0]?.from ?? 0;
  const isValue = /=>?$/.test(code.slice(Math.max(0, start - 200), start).trimEnd());
  const keepsAll = live.length < 2 || (!isValue && live.every(({ from, to }) => standsAlone(code.slice(from, to))));
  return branches.filter((branch) => branch.isOff || (!keepsAll && branch !== live[0]));
}

/** Takes out every directive but those for which `keep` gives a text. Undefined if an `#if` has no end, or no start. */
export function withoutDirectives(
  draft: Draft,
  keep?: (directive: Directive) => string | undefined,
): Draft | undefined {
  const directives = directivesOf(draft);
  const blocks = blocksOf(directives);
  if (!blocks) return undefined;
  return applyEdits(draft, [
    ...blocks.flatMap((block) => unreadBranches(draft, block)),
    ...directives.map((directive) => {
      const text = keep?.(directive);
      return { from: directive.from, to: directive.to, text, hidden: text !== undefined };
    }),
  ]);
}

/** For each line, the directives that choose the branch that it is in. */
export function conditionsByLine(source: string, literals: RegExp): string[] {
  if (!/#\s*if/.test(source)) return [];
  const conditions: string[] = [];
  const open: string[] = [];
  let next = 0;
  for (const { to, word, rest } of directivesOf(draftOf(source, literals))) {
    const condition = open.join("");
    for (let lines = countBreaks(source.slice(next, to)); lines > 0; lines--) conditions.push(condition);
    next = to;
    if (word === "endif") open.pop();
    else if (/^(if|el)/.test(word)) open.push(`${word.startsWith("el") ? open.pop() : ""}#${word} ${rest}`);
  }
  return conditions;
}
