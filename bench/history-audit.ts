/** Judges conflicts and their merges from plain text, sharing no code with the rules that it measures. */
import type { Sides } from "../src/conflicts/rules/sides.js";

const IMPORT = [
  /^\s*(import\b|from \S+ import\b|(pub )?use \S|extern crate\b)/,
  /^\s*(var|let|const|,)\s.*=\s*require\(/,
  /^\t([\w.]+ )?"[\w./-]+"\s*$/,
];
const ENTRY = [/^\s*[-*+]\s/, /^\s+\S/];

/** Whether in every hunk that git marks, both sides only added import lines, or only list entries. */
export function onlyAdds(kind: "imports" | "entries", hunks: Sides[]): boolean {
  const shapes = kind === "imports" ? IMPORT : ENTRY;
  const fits = (text: string) => nonBlankLines(text).every((line) => shapes.some((shape) => shape.test(line)));
  return (
    hunks.length > 0 &&
    hunks.every(
      ({ base, current, incoming }) => base === "" && [current, incoming].every((it) => it.trim() && fits(it)),
    )
  );
}

/** Lines that a side added and the merge lacks, and lines that a side deleted and the merge has. */
export function damagedLines(sides: Sides, merged: string): string[] {
  const linesOf = (text: string) => nonBlankLines(text).map((line) => line.replace(/,?\s*$/, ""));
  const [base, current, incoming, result] = [
    linesOf(sides.base),
    linesOf(sides.current),
    linesOf(sides.incoming),
    linesOf(merged),
  ];
  const count = (lines: string[], line: string) => lines.filter((other) => other === line).length;
  const words = (line: string): string[] => line.match(/[\w$]+/g) ?? [];
  // Two additions to one import are joined in one line.
  const isJoined = (line: string) =>
    IMPORT.some((shape) => shape.test(line)) &&
    result.some((other) => words(line).every((word) => words(other).includes(word)));
  const damage = (side: string[], other: string[]) => [
    ...side.filter((line) => !base.includes(line) && !result.includes(line) && !isJoined(line)),
    // The other side may have written the same line again elsewhere.
    ...base.filter(
      (line) => !side.includes(line) && count(result, line) > Math.max(0, count(other, line) - count(base, line)),
    ),
  ];
  return [...damage(current, incoming), ...damage(incoming, current)];
}

/** Whether two texts have the same lines, whatever their order and the blank lines between them. */
export function sameLines(a: string, b: string): boolean {
  const sorted = (text: string) =>
    nonBlankLines(text)
      .map((line) => line.replace(/,?\s*$/, ""))
      .sort();
  return sorted(a).join("\n") === sorted(b).join("\n");
}

function nonBlankLines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim() !== "");
}
