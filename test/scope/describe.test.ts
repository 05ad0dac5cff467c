import { expect, test } from "vitest";
import { describeRegion, patternsOf } from "../../src/scope/describe.js";
import { fileRegion } from "../../src/scope/parse.js";
import { region } from "./support.js";

test("a region is described as it would be said", () => {
  expect(describeRegion(region("src/", "!src/a.ts", "!src/b.ts"))).toBe("src/** except src/a.ts, src/b.ts");
  expect(describeRegion(region("src/cart.ts#addItem"))).toBe("src/cart.ts#addItem");
  expect(describeRegion({ ...region("**"), except: [region("src/", "!src/a.ts")] })).toBe(
    "** except (src/** except src/a.ts)",
  );
});

test("patterns to type keep exclusions and symbols, and escape a file's name", () => {
  expect(patternsOf(region("src/**", "!src/a.ts"))).toEqual(["src/**", "!src/a.ts"]);
  expect(patternsOf(region("a.ts#{f,g}"))).toEqual(["a.ts#{f,g}"]);
  expect(patternsOf(fileRegion("!{a}*#.ts"))).toEqual(["\\!\\{a\\}\\*\\#.ts"]);
});

test("nested exclusions give a part of the region, never more", () => {
  const except = [region("src/**", "!src/a.ts")];
  expect(patternsOf({ ...region("**"), except })).toEqual(["**", "!src/**"]);
  expect(patternsOf({ ...region("src/**"), except })).toEqual(["src/a.ts"]);
});
