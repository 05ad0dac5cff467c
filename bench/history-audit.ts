/** Judges conflicts and their merges from plain text, sharing no code with the rules that it measures. */
import type { Sides } from "../src/merge/sides.js";

const IMPORT = [
  /^\s*(import\b|from \S+ import\b|(pub )?use \S|extern crate\b)/,
  /^\s*(var|let|const|,)\s.*=\s*require\(/,
  /^\t([\w.]+ )?"[\w./-]+"\s*$/,
];
const ENTRY = [/^\s*[-*+]\s/, /^\s+\S/];

/** Whether in every hunk that git marks, both sides only added import lines, or only list entries. */
export function onlyAdds(kind: "imports" | "entries", hunks: Sides[]): boolean {
  const shapes = kind === "imports" ? IMPORT : ENTRY;
  const fits = (text: string) => solidLines(text).every((line) => shapes.some((shape) => shape.test(line)));
  return (
    hunks.length > 0 &&
    hunks.every(
      ({ base, current, incoming }) => base === "" && [current, incoming].every((it) => it.trim() && fits(it)),
    )
  );
}

/** Lines that a side added and the merge lacks, and lines that a side deleted and the merge has. */
export function damagedLines(sides: Sides, merged: string): string[] {
  const lineSet = (text: string) => new Set(solidLines(text).map((line) => line.replace(/,?\s*$/, "")));
  const [base, result] = [lineSet(sides.base), lineSet(merged)];
  const words = (line: string): string[] => line.match(/[\w$]+/g) ?? [];
  // Two additions to one import are joined in one line.
  const isJoined = (line: string) =>
    IMPORT.some((shape) => shape.test(line)) &&
    [...result].some((other) => words(line).every((word) => words(other).includes(word)));
  return [lineSet(sides.current), lineSet(sides.incoming)].flatMap((side) => [
    ...[...side].filter((line) => !base.has(line) && !result.has(line) && !isJoined(line)),
    ...[...base].filter((line) => !side.has(line) && result.has(line)),
  ]);
}

/** Whether two texts have the same lines, whatever their order and the blank lines between them. */
export function sameLines(a: string, b: string): boolean {
  const sorted = (text: string) =>
    solidLines(text)
      .map((line) => line.replace(/,?\s*$/, ""))
      .sort();
  return sorted(a).join("\n") === sorted(b).join("\n");
}

function solidLines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim() !== "");
}
