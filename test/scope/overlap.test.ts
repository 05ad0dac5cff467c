import { describe, expect, test } from "vitest";
import { rootChangelog } from "../../src/scope/defaults.js";
import { matches, prefixes } from "../../src/scope/match.js";
import { overlap, subtract, trackedOverlap } from "../../src/scope/overlap.js";
import { fileRegion } from "../../src/scope/parse.js";
import type { Entry, Region } from "../../src/scope/region.js";
import { exact, folded, region, regionsOf } from "./support.js";

function witnesses(a: string, b: string, rules = exact): string[] {
  return regionsOf([a]).flatMap((first) => regionsOf([b]).flatMap((second) => overlap(first, second, rules) ?? []));
}

describe("matches", () => {
  test.each([
    ["src", "src/deep/a.ts", true],
    ["src/**", "src", true],
    ["src", "srcs/a.ts", false],
    ["src/*", "src/deep/a.ts", true],
    ["src/*.ts", "src/deep/a.ts", false],
    ["src/*/**", "src/a.ts", false],
    ["**/*.md", "README.md", true],
    ["**/*.yml", ".github/.ci.yml", true],
    ["a**b.ts", "a/b.ts", false],
    ["?.md", "😀.md", true],
    ["??.md", "😀.md", false],
    ["caf?.md", "cafe\u0301.md", true],
    ["caf\u00e9.md", "cafe\u0301.md", true],
    ["*.md", "two\nlines.md", true],
    ["\\**.md", "a.md", false],
  ])("%s against %j is %s", (pattern, path, expected) => {
    expect(matches(region(pattern), path, exact)).toBe(expected);
  });

  test("folds case only when asked, one code point at a time", () => {
    expect(matches(region("SRC"), "src/a.ts", exact)).toBe(false);
    expect(matches(region("SRC"), "src/a.ts", folded)).toBe(true);
    expect(matches(region("ΟΔΟΣ*.md"), "οδοςα.md", folded)).toBe(true);
    expect(matches(region("?.md"), "İ.md", folded)).toBe(true);
  });

  test("does not backtrack exponentially", () => {
    expect(matches(region(`${"*a".repeat(50)}*b`), "a".repeat(250), exact)).toBe(false);
    expect(matches(region(`${"**/a/".repeat(50)}b`), `${"a/".repeat(250)}c`, exact)).toBe(false);
  });
});

test.each([
  ["Src/Auth/**", ["src/auth"]],
  ["src/a*/b.ts", ["src"]],
  ["src/A.ts", ["src/a.ts"]],
  ["\\*/a/*.ts", ["*/a"]],
  ["**/a.ts", [""]],
])("%s is indexed under %j", (pattern, expected) => {
  expect(prefixes(region(pattern))).toEqual(expected);
});

describe("overlap", () => {
  test.each([
    ["src/a.ts", "src/**", "src/a.ts"],
    ["src/*/index.ts", "src/auth/*.ts", "src/auth/index.ts"],
    ["src/{a,b}/**", "src/{b,c}/**", "src/b/x"],
    ["./src/a.ts", "src", "src/a.ts"],
    ["**", ".github/ci.yml", ".github/ci.yml"],
    ["src/auth/**", "**/*.test.ts", "src/auth/x.test.ts"],
  ])("%s and %s overlap in either order, at %s", (a, b, witness) => {
    expect([witnesses(a, b), witnesses(b, a)]).toEqual([[witness], [witness]]);
  });

  test.each([
    ["**/*.md", "**/*.ts"],
    ["src/auth/**", "src/authz/**"],
    ["app/[id]/page.tsx", "app/i/page.tsx"],
    ["next.js/**", "*.js"],
  ])("%s and %s do not overlap", (a, b) => {
    expect([...witnesses(a, b), ...witnesses(b, a)]).toEqual([]);
  });

  test("a witness keeps the patterns' letter case", () => {
    expect(witnesses("Src/**", "**/*.TS", folded)).toEqual(["Src/x.TS"]);
    expect(overlap(region("Src/*.TS", "!src/x.ts"), region("src"), folded)).toBe("Src/y.TS");
  });

  test("patterns that share only an impossible name do not overlap", () => {
    expect(witnesses(".?/a.ts", "?./a.ts")).toEqual([]);
    expect(witnesses("?./a.ts", "*.*/a.ts")).toEqual(["x./a.ts"]);
  });

  test("a file meets a pattern that needs it to be a directory, unless it was taken out", () => {
    expect(witnesses("a.b", "a.b/c/**")).toEqual(["a.b"]);
    expect(witnesses("a.b/c.ts", "a.b")).toEqual(["a.b"]);
    expect(witnesses("a.b", "*/c.ts")).toEqual([]);
    expect(overlap(region("a.b"), region("a.b/c/**", "!a.b"), exact)).toBeUndefined();
  });

  test("open paths never count, unless they are protected", () => {
    const rules = { ...exact, open: [...rootChangelog, region("docs")] };
    expect(witnesses("CHANGELOG.md", "**", rules)).toEqual([]);
    expect(witnesses("docs/**", "**/*.md", rules)).toEqual([]);
    expect(witnesses("CHANGELOG.*", "*.md", rules)).toHaveLength(1);
    expect(witnesses("docs/**", "**/*.md", { ...rules, protected: [region("docs/law.md")] })).toEqual(["docs/law.md"]);
  });

  test("thousands of exclusions that are beside the point do not use up the budget", () => {
    const except = Array.from({ length: 5000 }, (_, index) => region(`pkg/${index}/**`));
    expect(overlap({ ...region("**"), except }, region("pkg/4999/src/*.ts"), exact)).toBeUndefined();
  });

  test("patterns too intricate to decide count as overlapping", () => {
    const whole = region(`*a${"?".repeat(30)}.ts`);
    const part = region("*z.ts");
    const empty = { ...whole, except: [part, { ...whole, except: [part] }] };
    expect(overlap(empty, region("*.ts"), exact)).toMatch(/a.{30}\.ts$/);
  });

  test("a tracked witness is the first file in both that is not open", () => {
    const rules = { ...exact, open: rootChangelog };
    const files = ["a.ts", "CHANGELOG.md", "docs/a.md", "docs/b.md"];
    expect(trackedOverlap(region("**"), region("**/*.md"), rules, files)).toBe("docs/a.md");
    expect(trackedOverlap(region("src"), region("**/*.md"), rules, files)).toBeUndefined();
  });
});

describe("subtract", () => {
  const write = (own: Region): Entry => ({ ...own, mode: "write" });

  test("adds what overlaps to the exclusions, without its mode", () => {
    expect(subtract(write(region("src")), [write(region("src/a.ts")), write(region("docs"))], exact)).toStrictEqual({
      ...write(region("src")),
      except: [fileRegion("src/a.ts")],
    });
  });

  test("gives nothing when several regions take everything between them", () => {
    expect(subtract(region("src"), [region("**/*.ts"), region("**", "!**/*.ts")], exact)).toBeUndefined();
  });

  test("leaves what the other side excluded", () => {
    const rest = subtract(region("tests"), [region("tests", "!tests/new.ts")], exact) as Region;
    expect(["tests/new.ts", "tests/old.ts"].filter((path) => matches(rest, path, exact))).toEqual(["tests/new.ts"]);
  });

  test("settles a file against a pattern that passes through it", () => {
    const [file, below] = [region("a.b"), region("a.b/c/**")];
    expect(overlap(subtract(below, [file], exact) as Region, file, exact)).toBeUndefined();
    expect(subtract(file, [below], exact)).toBeUndefined();
  });

  test("keeps its promise on patterns too intricate to decide", () => {
    const taken = region(`*a${"?".repeat(30)}.ts`);
    expect(overlap(subtract(region("**"), [taken], exact) as Region, taken, exact)).toBeUndefined();
  });
});
