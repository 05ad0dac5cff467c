// The grammar rejects most real C and C++, because it cannot know what a macro stands for. An outline needs only the
// heads of the declarations, so the rest is taken out before parsing.

import { type Directive, withoutDirectives } from "../../preprocessor.js";
import { countBreaks, draftOf, replaceBodies, replaceCode } from "../../rewrite.js";
import { withoutMacros } from "./macros.js";

export const LITERALS =
  /\/\/[^\n]*(?:(?<=\\\r?)\n[^\n]*)*|\/\*[\s\S]*?(?:\*\/|$)|R"([^(\s"]{0,16})\([\s\S]*?(?:\)\1"|$)|"[^"\\\n]*(?:\\\r?[\s\S][^"\\\n]*)*"|'(?<!\b\d\w{0,20}')(?:\\.|[^'\\\n]){1,10}'/g;
/** Words that are keywords in C++ and names in C. */
const ONLY_IN_CPP =
  /\b(class|delete|explicit|friend|namespace|new|operator|private|public|template|this|using|virtual)\b/g;
/** Valid code that the grammar rejects, each with a text that makes no difference to an outline. */
const REWRITES: [RegExp, string][] = [
  [/\b(?:static_assert|_Static_assert)\s*\([^;]*\)(?=\s*;)/g, "static_assert(1)"],
  // A pointer with a default value and no name.
  [/\*(?=\s+=)/g, "*_"],
  // A pointer to a member.
  [/\b\w+::\*/g, "*"],
  // An empty list, or a string that is put together from macros.
  [/=\s*\{\s*\}|=(?:\s*(?:"\s*"|\b\w+\b)){2,}(?=\s*;)/g, "= _"],
  // A macro in lower case that gives a type: `array_of(int) items;`.
  [/\b\w+\([\w\s,*]*\)(?<=(?:[;{}]|\btypedef)\s*\w+\([^()]*\))(?= +(?!const|override|final|noexcept)\w+;)/g, "_"],
  [/\b(?:_Nullable|_Nonnull)\b/g, " "],
];

const MAX_STATEMENT = 60_000;

/** Undefined if the braces or the `#if` lines do not pair up, or a statement is too long. */
export function simplify(source: string, language: "c" | "cpp"): string | undefined {
  const original = draftOf(source, LITERALS);
  let draft = withoutDirectives(original, (directive) => plainDirective(source, directive));
  if (draft && language === "c") draft = replaceCode(draft, ONLY_IN_CPP, ([word]) => `${word}_`);
  draft &&= replaceBodies(draft, newBody);
  if (!draft || draft.code.split(/[;{}]/).some(isGenerated)) return undefined;
  return REWRITES.reduce((it, [pattern, text]) => replaceCode(it, pattern, () => text), withoutMacros(draft)).source;
}

/** Searching so long a statement for macros could take minutes. */
function isGenerated(statement: string): boolean {
  return statement.length > MAX_STATEMENT && statement.replace(/\s+/g, " ").length > MAX_STATEMENT;
}

/** An `#include`, or a `#define` with a value that the grammar can read. */
function plainDirective(source: string, { from, to, word, rest }: Directive): string | undefined {
  const text = source.slice(from, to);
  if (word === "include") return /^[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)/.exec(text)?.[0];
  const [, name, value] = word === "define" ? (/^(\w+)(.*)/s.exec(rest) ?? []) : [];
  if (!name) return undefined;
  const breaks = countBreaks(text);
  if (breaks > 0) return `#define ${name} ${"_\\\n".repeat(breaks)}_`;
  return `#define ${name}${value && (/^\s+\(?(-?\d\w*)\)?$/.exec(value)?.[1]?.replace(/^/, " ") ?? " _")}`;
}

/** Keeps the braces of a class or a namespace, leaves only the names in those of an enum, and empties all others. */
function newBody(written: string): ((body: string) => string) | undefined {
  const head = plainHead(written);
  if (/\benum\b[^()=]*$/.test(head)) return (body) => enumeratorsIn(body).join();
  return /\b(class|struct|union|namespace)\b[^()=]*$|\bextern\s*"\s*"\s*$/.test(head) ? undefined : () => "";
}

/** A head without its templates' arguments, and without an attribute after `struct`. */
function plainHead(head: string): string {
  let plain = head.replace(/\b(class|struct|union|enum)\s+(alignas|[A-Z_]\w*)\s*\((?:[^()]|\([^()]*\))*\)/g, "$1");
  for (let depth = 0; depth < 8 && plain.includes("<"); depth++) plain = plain.replace(/<[^<>]*>/g, " ");
  return plain;
}

function enumeratorsIn(body: string): string[] {
  const items = body.replace(/\([^()]*\)/g, "()").split(",");
  return items.flatMap((item) => /^\s*([A-Za-z_]\w*)\s*(=|$)/.exec(item)?.[1] ?? []);
}
