import fc from "fast-check";
import { expect, test } from "vitest";
import { patternsOf } from "../../src/scope/describe.js";
import { matches, prefixes } from "../../src/scope/match.js";
import { overlap, subtract } from "../../src/scope/overlap.js";
import type { PathRules, Region } from "../../src/scope/region.js";
import { both, language, tester, without } from "./oracle.js";
import { exact, regionsOf } from "./support.js";

const runs = (numRuns: number) => ({ seed: 20_261, numRuns });
const isName = (name: string) => name !== "." && name !== "..";
const word = (...chars: string[]) =>
  fc
    .array(fc.constantFrom(...chars), { minLength: 1, maxLength: 3 })
    .map((list) => list.join("").replace(/\*+/g, "*"))
    .filter(isName);
const joined = (name: fc.Arbitrary<string>) =>
  fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));

// Few distinct names, so that random regions often meet. `x` is what witnesses are filled with.
const plainName = fc.oneof({ arbitrary: fc.constantFrom("a", "x", "A", "a.x"), weight: 4 }, word("a", "x", "."));
const globName = fc.oneof(plainName, fc.constantFrom("**", "**", "*"), word("a", "x", "A", ".", "*", "*", "?"));
const flat: fc.Arbitrary<Region> = fc.oneof(
  { arbitrary: fc.record({ pattern: joined(globName), kind: fc.constantFrom("files", "tree") }), weight: 4 },
  fc.record({ pattern: joined(plainName), kind: fc.constant("literal") }),
);
const excepting = (inner: fc.Arbitrary<Region>): fc.Arbitrary<Region> =>
  fc
    .tuple(flat, fc.array(inner, { maxLength: 2 }))
    .map(([own, except]) => (except.length > 0 ? { ...own, except } : { ...own }));
const regions = excepting(excepting(flat));
const ruleSets: fc.Arbitrary<PathRules> = fc.record({
  ignoreCase: fc.boolean(),
  open: fc.array(fc.oneof(excepting(flat), fc.constant<Region>({ pattern: "**", kind: "tree" })), { maxLength: 1 }),
  protected: fc.array(flat, { maxLength: 1 }),
});

const names = ["a", "x", "A", "z", "aa", "ax", "xa", ".a", "x.", "a.x", "..."];
const paths = names.flatMap((a) => [a, ...names.flatMap((b) => [`${a}/${b}`, ...names.map((c) => `${a}/${b}/${c}`)])]);

function openTester(rules: PathRules): (path: string) => boolean {
  const [open = [], guarded = []] = [rules.open, rules.protected].map((list) =>
    list.map((region) => tester(region, rules.ignoreCase)),
  );
  return (path) => open.some((has) => has(path)) && !guarded.some((has) => has(path));
}

/** The file's path, if the other region needs a directory there. */
function passedThrough(file: Region, other: Region, rules: PathRules): string | undefined {
  const fold = (text: string) => (rules.ignoreCase ? text.toLowerCase() : text);
  const path = file.pattern;
  const met =
    file.kind === "literal" &&
    fold(`${other.pattern}/`).startsWith(fold(`${path}/`)) &&
    tester(file, rules.ignoreCase)(path) &&
    !other.except?.some((out) => tester(out, rules.ignoreCase)(path)) &&
    !openTester(rules)(path);
  return met ? path : undefined;
}

test("matches agrees with a regular expression on every short path", () => {
  const property = fc.property(regions, fc.boolean(), (region, ignoreCase) => {
    const inside = tester(region, ignoreCase);
    expect(paths.find((path) => matches(region, path, { ignoreCase }) !== inside(path))).toBeUndefined();
  });
  fc.assert(property, runs(300));
});

test("every witness is true and valid, and brute force finds no overlap that was missed", () => {
  const property = fc.property(regions, regions, ruleSets, (a, b, rules) => {
    const [inA, inB, open] = [tester(a, rules.ignoreCase), tester(b, rules.ignoreCase), openTester(rules)];
    const shared = (path: string) => inA(path) && inB(path) && !open(path);
    const through = [passedThrough(a, b, rules), passedThrough(b, a, rules)].filter((path) => path !== undefined);
    const witness = overlap(a, b, rules);
    expect(overlap(b, a, rules) === undefined).toBe(witness === undefined);
    if (witness === undefined) {
      expect(through[0] ?? paths.find(shared)).toBeUndefined();
    } else {
      expect(shared(witness) || through.includes(witness)).toBe(true);
      expect(witness.split("/").every((name) => name !== "" && isName(name))).toBe(true);
    }
  });
  fc.assert(property, runs(3000));
});

test("overlap agrees with an independent automaton, over paths of any length", () => {
  const property = fc.property(regions, regions, ruleSets, (a, b, rules) => {
    const of = (region: Region) => language(region, rules.ignoreCase);
    const open = rules.open.map((region) => without(of(region), ...rules.protected.map(of)));
    const shared = !without(both(of(a), of(b)), ...open).isEmpty;
    const through = passedThrough(a, b, rules) ?? passedThrough(b, a, rules);
    expect(overlap(a, b, rules) !== undefined).toBe(shared || through !== undefined);
  });
  fc.assert(property, runs(250));
});

test("subtract keeps exactly the files that were not taken, and overlaps nothing that was", () => {
  const property = fc.property(regions, fc.array(regions, { maxLength: 2 }), ruleSets, (from, taken, rules) => {
    const closed = { ...rules, open: [] };
    const rest = subtract(from, taken, rules);
    if (taken.every((region) => overlap(from, region, closed) === undefined)) return void expect(rest).toBe(from);

    const of = (region: Region) => language(region, rules.ignoreCase);
    const blocked = taken.some((region) => passedThrough(from, region, closed) !== undefined);
    expect(rest === undefined).toBe(blocked || without(of(from), ...taken.map(of)).isEmpty);
    if (!rest) return;

    const left = tester({ ...from, except: [...(from.except ?? []), ...taken] }, rules.ignoreCase);
    expect(paths.find((path) => matches(rest, path, rules) !== left(path))).toBeUndefined();
    for (const region of taken) expect(overlap(rest, region, closed)).toBeUndefined();
  });
  fc.assert(property, runs(400));
});

test("regions that overlap have related prefixes", () => {
  const leadsTo = (a: string, b: string) => a === "" || `${b}/`.startsWith(`${a}/`);
  const property = fc.property(flat, flat, fc.boolean(), (a, b, ignoreCase) => {
    if (overlap(a, b, { ...exact, ignoreCase }) === undefined) return true;
    return prefixes(a).some((p) => prefixes(b).some((q) => leadsTo(p, q) || leadsTo(q, p)));
  });
  fc.assert(property, runs(5000));
});

test("the patterns of a parsed region parse back to it", () => {
  const typed = joined(
    fc.oneof(globName, word("a", ".", "\\*", "\\{", "\\}", "\\#", "\\!", "\\\\", "\\~", ",", "[", " a", "é")),
  );
  const property = fc.property(typed, fc.array(typed, { maxLength: 2 }), (pattern, exclusions) => {
    let parsed: Region[];
    try {
      parsed = regionsOf([pattern, ...exclusions.map((out) => `!${out}`)]);
    } catch (error) {
      return void expect(String(error)).toMatch(/completely excluded|Windows separator/);
    }
    expect(regionsOf(parsed.flatMap(patternsOf))).toEqual(parsed);
  });
  fc.assert(property, runs(1000));
});
