import fc from "fast-check";
import { expect, test } from "vitest";
import { Range } from "../../../src/landing/drain/range.js";
import { namingIn } from "../../../src/landing/drain/suspicion.js";

/** Searches until one step is left, and counts the rounds. */
function search(weights, passes, jobs) {
  const range = new Range(weights);
  let rounds = 0;
  for (; range.size > 1; rounds++) for (const cut of range.cuts(jobs)) range.record(cut, passes(cut));
  return { culprit: range.good, rounds };
}

const seeded = { seed: 20_240_229, numRuns: 500 };
const weights = fc.array(fc.constantFrom(0.25, 1, 10, 100), { minLength: 1, maxLength: 64 });
const jobs = fc.integer({ min: 1, max: 8 });

test("one bad step is found wherever it stands, however wrong the guesses are", () =>
  fc.assert(
    fc.property(weights, fc.nat(), jobs, (all, place, count) => {
      const bad = place % all.length;
      expect(search(all, (cut) => cut <= bad, count).culprit).toBe(bad);
    }),
    seeded,
  ));

test("whatever the cuts say, the step that is found fails on top of steps that pass", () =>
  fc.assert(
    fc.property(fc.array(fc.boolean(), { maxLength: 63 }), jobs, (between, count) => {
      const passes = [true, ...between, false];
      const { culprit } = search(Array(between.length + 1).fill(1), (cut) => passes[cut], count);
      expect(passes.slice(culprit, culprit + 2)).toEqual([true, false]);
    }),
    seeded,
  ));

test.each([
  ["with no guess and one job", 1, 1, 4],
  ["with no guess and three jobs", 1, 3, 2],
  ["with a right guess and one job", 100, 1, 2],
  ["with a right guess and two jobs", 100, 2, 1],
])("one step of 16 is found %s", (_, weight, count, most) => {
  const rounds = Array.from({ length: 16 }, (_, bad) =>
    search(Array(16).fill(1).with(bad, weight), (cut) => cut <= bad, count),
  ).map((found) => found.rounds);
  expect(Math.max(...rounds)).toBe(most);
});

test("a file that a failure names weighs more than one with its name, and that more than one that it tests", () => {
  const weigh = namingIn("FAIL test/tax.test.ts\n  at total (/work/check-1/src/cart.ts:4:2)\nSee notes.md. index.js");
  const paths = ["src/cart.ts", "lib/cart.ts", "src/tax.ts", "notes.md", "src/art.ts", "lib/index.js", "src/total.ts"];
  expect(paths.map((path) => weigh(["other.txt", path]))).toEqual([100, 30, 10, 100, 1, 1, 1]);
});
