import fc from "fast-check";
import { expect, test } from "vitest";
import { writableSymbols } from "../../src/scope/judge.js";
import { matches } from "../../src/scope/match.js";
import { overlap, subtract, trackedOverlap } from "../../src/scope/overlap.js";
import type { Region } from "../../src/scope/region.js";
import { exact, region, scopeOf } from "./support.js";

test.each([
  [["a.ts#f"], ["a.ts#g"], undefined],
  [["a.ts#Cart"], ["a.ts#CartItem"], undefined],
  [["a.ts#f"], ["b.ts#f"], undefined],
  [["a.ts#f,g"], ["a.ts#g"], "a.ts#g"],
  [["a.ts#Cart"], ["a.ts#Cart.total"], "a.ts#Cart.total"],
  [["a.ts"], ["a.ts#f"], "a.ts#f"],
  [["*.ts"], ["a.ts#f"], "a.ts#f"],
  [["*.ts", "!a.ts#f"], ["a.ts#f.g"], undefined],
  [["*.ts", "!a.ts#f.g"], ["a.ts#f"], "a.ts#f"],
  [["*.ts", "!a.ts#f"], ["a.ts"], "a.ts"],
  [["*.ts", "!a.ts#f"], ["a.t?"], "a.ts"],
])("%j and %j meet in %s", (a, b, witness) => {
  expect(overlap(region(...a), region(...b), exact)).toBe(witness);
  expect(overlap(region(...b), region(...a), exact)).toBe(witness);
  expect(trackedOverlap(region(...a), region(...b), exact, ["a.ts"])).toBe(witness);
});

test("subtracting symbols", () => {
  const taken = region("a.ts#A.x");
  for (const from of [region("a.ts"), region("*.ts")]) {
    const rest = subtract(from, [taken], exact);
    expect(rest).toEqual({ ...from, except: [taken] });
    expect(rest && matches(rest, "a.ts", exact)).toBe(true);
  }
  expect(subtract(region("a.ts#A,f"), [taken], exact)).toEqual(region("a.ts#f"));
  expect(subtract(region("a.ts"), [taken, { ...taken }], exact)?.except).toEqual([taken]);
  expect(subtract(taken, [region("*.ts")], exact)).toBeUndefined();
});

test.each([
  [{ write: ["a.ts#f"], share: ["a.ts#g"], read: ["a.ts"] }, { only: ["f", "g"] }],
  [{ write: ["*.ts", "!a.ts#f", "!b.ts#g"] }, { except: ["f"] }],
  [{ write: ["*.ts", "!a.ts#f"], share: ["a.ts#f"] }, undefined],
  [{ write: ["a.ts#A,f", "!a.ts#A.x"] }, { only: ["f"] }],
  [{ write: ["a.ts#f", "*.ts"] }, undefined],
  [{ write: ["b.ts#f"] }, undefined],
])("%j may write %j of a.ts", (input, expected) => {
  expect(writableSymbols(scopeOf(input), "a.ts", exact)).toEqual(expected);
});

test("overlap misses no shared symbol, and what subtract leaves overlaps nothing taken", () => {
  const plain = fc.constantFrom("a.ts", "b.ts", "*.ts", "a.*", "a.ts#A", "a.ts#A.x", "a.ts#A.y,f", "b.ts#f");
  const nested = (depth: number): fc.Arbitrary<Region> =>
    fc
      .tuple(plain, depth === 0 ? fc.constant<Region[]>([]) : fc.array(nested(depth - 1), { maxLength: 2 }))
      .map(([pattern, except]) => ({ ...region(pattern), except }));
  const has = (it: Region, path: string, name: string): boolean =>
    matches({ pattern: it.pattern, kind: it.kind }, path, exact) &&
    (it.symbols?.some((symbol) => `${name}.`.startsWith(`${symbol}.`)) ?? true) &&
    !it.except?.some((out) => has(out, path, name));
  const places = ["a.ts", "b.ts", "c.ts", "a.js", "a.x.ts"].flatMap((path) =>
    ["z", "A", "A.x", "A.y", "f"].map((name) => [path, name] as const),
  );
  const property = fc.property(nested(3), nested(3), (a, b) => {
    const shared = places.some((place) => has(a, ...place) && has(b, ...place));
    expect(overlap(a, b, exact) !== undefined).toBe(shared);
    const rest = subtract(a, [b], exact);
    expect(rest && overlap(rest, b, exact)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
