/**
 * Simulated resolvers that need no model, and functions that tell what each one lost. They apply plain text rules to
 * git's output and import no code of Ambit's, so a bug in Ambit cannot affect the expected result.
 */
import { type Clone, type Merge, type Piece, piecesOf, type Side } from "./conflicts-clone.js";

/** One file that the resolver is asked about. A version is undefined where it does not exist. */
export interface Question extends Record<Side | "base" | "merged" | "committed", string | undefined> {
  path: string;
  pieces: Piece[] | undefined;
}

/** The content of each file, undefined to delete it. */
export type Answer = Map<string, string | undefined>;

export const sides: Side[] = ["current", "incoming"];
const otherOf = (side: Side): Side => (side === "current" ? "incoming" : "current");
const linesOf = (text = "") => text.split("\n").map((line) => line.replace(/\s+/g, ""));

export function questionAbout(clone: Clone, merge: Merge, path: string): Question {
  const roots = [merge.base, merge.current, merge.incoming, merge.marked, merge.id];
  const [base, current, incoming, merged, committed] = clone.versions(roots, path);
  return { path, pieces: piecesOf(merged), base, current, incoming, merged, committed };
}

export function leftMarkers({ committed = "", current = "", incoming = "" }: Question): boolean {
  const markers = committed.match(/^(<{7}|>{7}) .*/gm) ?? [];
  return markers.some((marker) => !current.includes(marker) && !incoming.includes(marker));
}

/**
 * Whether the commit has exactly one side of some hunk, between the two lines before and the two after it.
 * A conflict without markers is one hunk, as large as the file.
 */
export function tookOneSide(question: Question): boolean {
  const { pieces, committed } = question;
  if (!pieces) return sides.some((side) => question[side] === committed);
  const framed = (at: number, text: string) => `${at === 0 ? "\0" : ""}${text}${at === pieces.length - 1 ? "\0" : ""}`;
  const around = (at: number) => framed(at, pieces[at] as string).split(/(?<=\n)/);
  return pieces.some((piece, at) => {
    if (typeof piece === "string") return false;
    const [before, after] = [
      around(at - 1)
        .slice(-2)
        .join(""),
      around(at + 1)
        .slice(0, 2)
        .join(""),
    ];
    return sides.some((side) => `\0${committed}\0`.includes(before + piece[side] + after));
  });
}

function answerWith({ pieces = [] }: Question, pick: (hunk: Record<Side, string>) => string): string {
  return pieces.map((piece) => (typeof piece === "string" ? piece : pick(piece))).join("");
}

export function keepOneSide(questions: Question[], side: Side): Answer {
  return new Map(questions.map((it) => [it.path, it.pieces ? answerWith(it, (hunk) => hunk[side]) : it[side]]));
}

/** Whether a line with a letter or digit, which the discarded side added, is missing from every file of the answer. */
export function losesAddition(questions: Question[], kept: Side, answer: Answer): boolean {
  const discarded = otherOf(kept);
  const known = new Set([...answer.values(), ...questions.map(({ base }) => base)].flatMap(linesOf));
  return questions.some(({ pieces, [discarded]: whole }) => {
    const text = pieces?.map((piece) => (typeof piece === "string" ? "" : piece[discarded])).join("") ?? whole;
    return linesOf(text).some((line) => /[a-z\d]/i.test(line) && !known.has(line));
  });
}

export function keepBothSides(questions: Question[]): Answer {
  return new Map(
    questions.map((it) => [it.path, it.pieces ? answerWith(it, (hunk) => hunk.current + hunk.incoming) : it.merged]),
  );
}

const declarationPatterns: [RegExp, RegExp][] = [
  [/\.py$/, /^\s*(?:async )?(?:def|class) (\w+)/],
  [/\.go$/, /^(?:func(?: \(.*?\))?|type) (\w+)/],
  [/\.rs$/, /^\s*(?:pub(?:\(\w+\))? )?(?:unsafe )?(?:fn|struct|enum|trait) (\w+)/],
  [/\.[cm]?[jt]sx?$/, /^(?:export )?(?:abstract |async )?(?:function|class|interface|enum) (\w+)/],
  [/\.[cm]?[jt]sx?$/, /^\s+(?:public|private|protected) (?:static |async )*(\w+)\(.*\{\s*$/],
  [/\.[cm]?js$/, /^[\w.]+\.(\w+) = function\b/],
  [/\.cs$/, /^\s+(?:public|private|protected|internal) [^=(]*?(\w+)\([^;]*$/],
  [/\.(c|cc|cpp)$/, /^\w[^=(;#]*[\s*&:](\w+)\([^;]*$/],
  [/\.php$/, /^\s*(?:\w+ )*function (\w+)\(/],
  [/\.rb$/, /^\s*def (?:self\.)?(\w+)/],
];

const indentOf = (line: string) => line.search(/\S/);

/** The functions and types at the top of a file or directly in a class, `impl`, trait or module, by their indentation. */
function declarationsIn(path: string, text = ""): { name: string; start: number; end: number }[] {
  const lines = text.split("\n");
  const patterns = declarationPatterns.filter(([file]) => file.test(path)).map(([, head]) => head);
  return lines.flatMap((line, at) => {
    const name = patterns.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    if (!name) return [];
    const indent = indentOf(line);
    const outer = lines.slice(0, at).findLast((it) => /^\s*\w/.test(it) && indentOf(it) < indent);
    if (outer !== undefined && !/^(\w+ )*(class|impl|trait|mod|module)\b/.test(outer)) return [];
    let [start, end] = [at, at + 1];
    while (/^\s*(@|#\[)/.test(lines[start - 1] ?? "")) start--;
    for (; end < lines.length; end++) {
      const next = lines[end] as string;
      if (indentOf(next) < 0 || indentOf(next) > indent) continue;
      if (indentOf(next) < indent || !/^\s*([)}{]|where\b|end\b)/.test(next)) break;
    }
    return [{ name, start, end }];
  });
}

/** Keeps both sides, except one declaration that one side added, picked by `seed`. Undefined if there is none. */
export function dropDeclaration(questions: Question[], seed: number): { answer: Answer; name: string } | undefined {
  const answer = keepBothSides(questions);
  const candidates = questions.flatMap((question) => {
    const { path } = question;
    const [base, current, incoming] = [question.base, question.current, question.incoming].map(
      (text) => new Set(declarationsIn(path, text).map(({ name }) => name)),
    );
    // Without a base, the file may have been renamed, and then its declarations are not new.
    const all = question.base === undefined ? [] : declarationsIn(path, answer.get(path));
    return all
      .filter(({ name }) => !base?.has(name) && current?.has(name) !== incoming?.has(name))
      .filter(({ name }) => all.filter((other) => other.name === name).length === 1)
      .map((declaration) => ({ path, ...declaration }));
  });
  const dropped = candidates[seed % candidates.length];
  if (!dropped) return undefined;
  const lines = (answer.get(dropped.path) as string).split("\n");
  answer.set(dropped.path, lines.toSpliced(dropped.start, dropped.end - dropped.start).join("\n"));
  return { answer, name: dropped.name };
}
