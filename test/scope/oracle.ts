/** What regions mean, written a second time as regular expressions. It shares no code with src/scope. */
import { DFA, JS, NFA } from "refa";
import type { Region } from "../../src/scope/region.js";

const NAME = "[^/]+";
const BELOW = `(?:${NAME}/)+`;

/** For a path with a `/` added at its end. Handles ASCII patterns without braces or escapes. */
function sourceOf({ pattern, kind }: Region): string {
  const names = pattern.replace(/\*\*(\/\*\*)+/g, "**").split("/");
  const endsInGlobstar = names.at(-1) === "**";
  if (endsInGlobstar) names.pop();
  const body = names
    .map((name) =>
      name === "**"
        ? `(?:${NAME}/)*`
        : `${name.replaceAll(".", "\\.").replaceAll("?", "[^/]").replaceAll("*", "[^/]*")}/`,
    )
    .join("");
  if (!endsInGlobstar) return kind === "tree" ? `${body}(?:${NAME}/)*` : body;
  const last = names.at(-1) ?? "*";
  const alsoItself = kind === "tree" && !/[*?]/.test(last) && !/.\.[^.]+$/.test(last);
  return alsoItself ? `${body}(?:${NAME}/)*` : body + BELOW;
}

export function tester(region: Region, ignoreCase: boolean): (path: string) => boolean {
  const expression = new RegExp(`^${sourceOf(region)}$`, ignoreCase ? "i" : "");
  const excluded = (region.except ?? []).map((out) => tester(out, ignoreCase));
  return (path) => expression.test(`${path}/`) && !excluded.some((inside) => inside(path));
}

function automaton(source: string): DFA {
  const { expression, maxCharacter } = JS.Parser.fromLiteral({ source, flags: "" }).parse();
  return minimal(DFA.fromFA(NFA.fromRegex(expression, { maxCharacter })));
}

function minimal(dfa: DFA): DFA {
  dfa.minimize();
  return dfa;
}

export function both(a: DFA, b: DFA): DFA {
  return minimal(DFA.fromIntersection(a, b));
}

export function without(a: DFA, ...others: DFA[]): DFA {
  return others.reduce((rest, other) => {
    const outside = other.copy();
    outside.complement();
    return both(rest, outside);
  }, a);
}

const validPaths = without(automaton(BELOW), automaton("(?:[^/]*/)*\\.\\.?/[^]*"));

export function language(region: Region, ignoreCase: boolean): DFA {
  const pattern = ignoreCase ? region.pattern.toLowerCase() : region.pattern;
  const own = both(validPaths, automaton(sourceOf({ ...region, pattern })));
  return without(own, ...(region.except ?? []).map((out) => language(out, ignoreCase)));
}
