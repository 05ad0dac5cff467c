// An outline needs only the heads of the declarations. Taking out the rest before parsing saves most of the time, and
// hides most of the syntax that is newer than the grammar.

import { withoutDirectives } from "../../preprocessor.js";
import { draftOf, replaceBodies, replaceCode } from "../../rewrite.js";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
/** The code inside an interpolated string may have strings of its own. */
const HOLE = String.raw`\{\{|\{(?!\{)(?:[^{}"]|${STRING})*\}`;

export const LITERALS = new RegExp(
  [
    String.raw`//[^\n]*|/\*[\s\S]*?(?:\*/|$)`,
    String.raw`("{3,})[\s\S]*?(?:\1|$)`,
    String.raw`\$"(?!"")(?:[^"\\\n{]|\\.|${HOLE})*"`,
    String.raw`(?:\$@|@\$)"(?:[^"{]|""|${HOLE})*"`,
    String.raw`@\$?"[^"]*(?:""[^"]*)*"`,
    STRING,
    String.raw`'(?:\\.\w*|[^'\\\n])'`,
  ].join("|"),
  "g",
);

/** The empty collection, and `params` of a type other than an array. */
const TOO_NEW = /\[\](?<=(?:[=(,:{[]\s*|=>\s*|\?\s+|\breturn\s*)\[\])|\bparams\s/g;
/** The head of a type. `where T : class` and a variable named `record` are not. */
const TYPE = /\b(class|struct|interface|record)(?<![:,(<]\s*\w+)\s+(?!where\b)[\p{L}_@]/u;

/** Undefined if the braces or the `#if` lines do not pair up. */
export function simplify(source: string): string | undefined {
  let draft = withoutDirectives(draftOf(source, LITERALS));
  draft &&= replaceBodies(draft, (head) => (isBeforeStatements(head) ? () => "" : undefined));
  return draft && replaceCode(draft, TOO_NEW, ([text]) => (text === "[]" ? "null" : " ")).source;
}

function isBeforeStatements(head: string): boolean {
  return /(\)|=>|\b(get|set|init|add|remove))$|\)\s*where\s/.test(head.trimEnd()) && !TYPE.test(head);
}
