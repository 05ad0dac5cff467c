import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { patched } from "../../soak/build.js";
import { rules } from "../../soak/checker/promises.js";
import { plants } from "../../soak/plants.js";

test.each(plants)("the soak can still plant the fault that $fault", ({ patches }) => {
  for (const patch of patches) expect(patched(patch)).not.toBe(readFileSync(patch.file, "utf8"));
});

test("the soak plants a fault against each of its checker's rules", () => {
  expect(new Set(plants.map(({ rule }) => rule))).toEqual(new Set(rules));
});
