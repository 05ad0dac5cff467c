import { structuredPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { gapsOf, linesIn, parsePatch, rowsOf } from "../../web/diff/patch.js";

const file = fc.array(fc.constantFrom("a", "b", "", "@@ -1 +1 @@", "+c", "\\ d"), { minLength: 1, maxLength: 40 });
const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

test("a patch and its hidden lines give both files back with their line numbers, in each layout", () => {
  fc.assert(
    fc.property(file, file, fc.nat(40), fc.nat(3), (before, put, at, cut) => {
      const after = ["first", ...before].toSpliced(at, cut, ...put.slice(0, 4));
      const patch = structuredPatch("", "", textOf(before), textOf(after), "", "", { context: 3 }).hunks.flatMap(
        (it) => [`@@ -${it.oldStart},${it.oldLines} +${it.newStart},${it.newLines} @@`, ...it.lines],
      );
      const hunks = parsePatch(textOf(patch));
      fc.pre(hunks.length > 0);
      const lines = gapsOf(hunks).flatMap((gap, index) => [
        ...(gap ? linesIn(gap, textOf(after)) : []),
        ...(hunks[index]?.lines ?? []),
      ]);
      for (const [column, side, expected] of [
        [0, "before", before],
        [1, "after", after],
      ] as const)
        for (const shown of [
          lines.filter((line) => line[side]),
          rowsOf(lines, "split").flatMap((row) => row[column] ?? []),
        ])
          expect(shown.map((line) => [line[side], line.text])).toEqual(expected.map((text, at) => [at + 1, text]));
    }),
  );
});
