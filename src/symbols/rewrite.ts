/** Source text that is being rewritten for a grammar. No line ever moves. */
export interface Draft {
  source: string;
  /** The same text with spaces for its comments and the contents of its strings. Search this one. */
  code: string;
}

export interface Edit {
  from: number;
  to: number;
  /** The new text. Line breaks are added at its end until it has as many as the old text. */
  text?: string;
  /** True if later searches must not see the new text. */
  hidden?: boolean;
}

/** `literals` matches every comment and string of the language. */
export function draftOf(source: string, literals: RegExp): Draft {
  const code = source.replace(literals, (text) =>
    text.startsWith("/") ? " ".repeat(text.length) : `"${" ".repeat(text.length - 2)}"`,
  );
  return { source, code };
}

/** An edit that starts inside an earlier one is left out. */
export function applyEdits({ source, code }: Draft, edits: Edit[]): Draft {
  const result = { source: "", code: "" };
  let next = 0;
  for (const { from, to, text = " ", hidden } of edits.toSorted((a, b) => a.from - b.from)) {
    if (from < next) continue;
    const padded = text + "\n".repeat(countBreaks(source.slice(from, to)) - countBreaks(text));
    result.source += source.slice(next, from) + padded;
    result.code += code.slice(next, from) + (hidden ? " ".repeat(padded.length) : padded);
    next = to;
  }
  return { source: result.source + source.slice(next), code: result.code + code.slice(next) };
}

/** Edits each match of `pattern` in the code. `replace` gives the new text, or undefined to keep the old. */
export function replaceCode(draft: Draft, pattern: RegExp, replace: (match: RegExpExecArray) => string | undefined) {
  const edits = [...draft.code.matchAll(pattern)].flatMap((match) => {
    const text = replace(match);
    return text === undefined ? [] : { from: match.index, to: match.index + match[0].length, text };
  });
  return applyEdits(draft, edits);
}

/** No head of a real declaration is longer. */
const MAX_HEAD = 2000;

/**
 * Rewrites the code in braces. `rewriterFor` gets the code before each `{`, and gives undefined to keep the body and
 * look inside it. Undefined if a body has no end.
 */
export function replaceBodies(
  draft: Draft,
  rewriterFor: (head: string) => ((body: string) => string) | undefined,
): Draft | undefined {
  const { code } = draft;
  const edits: Edit[] = [];
  const marks = /[{};]/g;
  for (let start = 0, mark = marks.exec(code); mark; start = marks.lastIndex, mark = marks.exec(code)) {
    const rewrite = mark[0] === "{" && rewriterFor(code.slice(Math.max(start, mark.index - MAX_HEAD), mark.index));
    if (!rewrite) continue;
    const end = endOfBrackets(code, mark.index);
    if (end === undefined) return undefined;
    const [from, to] = [mark.index + 1, end - 1];
    edits.push({ from, to, text: rewrite(code.slice(from, to)) });
    marks.lastIndex = end;
  }
  return applyEdits(draft, edits);
}

export function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The index after the bracket that closes the `(` or `{` at `open`. Undefined if there is none. */
export function endOfBrackets(code: string, open: number): number | undefined {
  const brackets = code[open] === "(" ? /[()]/g : /[{}]/g;
  brackets.lastIndex = open;
  let depth = 0;
  for (let match = brackets.exec(code); match; match = brackets.exec(code)) {
    depth += match[0] === code[open] ? 1 : -1;
    if (depth === 0) return match.index + 1;
  }
  return undefined;
}
