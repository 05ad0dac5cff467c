import fc from "fast-check";
import { expect, test } from "vitest";
import { bisect } from "../../src/landing/bisect.js";

/** Bisects a batch whose prefixes pass, fail, or fail only on their first try. Its tip has failed twice. */
async function search(prefixes) {
  const asked: number[] = [];
  const steps = [...prefixes, "fail"].map((nature, index) => ({ nature, index }));
  const finding = await bisect(steps, async ({ nature, index }, tries) => {
    asked.push(index);
    const passes = nature === "pass" || (nature === "flaky" && tries === 2);
    return { kind: passes ? "pass" : "fail", checks: [], index };
  });
  return { ...finding, steps, asked };
}

const seeded = { seed: 20_240_229, numRuns: 500 };

test("whatever the prefixes do, only a checked one lands, and only a step that fails twice on it is blamed", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom("pass", "fail", "flaky"), { maxLength: 63 }), async (prefixes) => {
      const { good, evidence, culprit, steps, asked } = await search(prefixes);
      if (good > 0) expect(evidence).toMatchObject({ kind: "pass", index: good - 1 });
      else expect([evidence, culprit?.kind]).toEqual([undefined, "fail"]);
      if (culprit) expect([culprit, steps[good]]).toMatchObject([{ index: good }, { nature: "fail" }]);
      expect(asked.length).toBeLessThanOrEqual(Math.ceil(Math.log2(steps.length)) + 1);
    }),
    seeded,
  ));

test("one bad step is found wherever it stands", () =>
  fc.assert(
    fc.asyncProperty(fc.nat(40), fc.nat(40), async (ahead, behind) => {
      const found = await search([...Array(ahead).fill("pass"), ...Array(behind).fill("fail")]);
      expect(found).toMatchObject({ good: ahead, culprit: { index: ahead } });
    }),
    seeded,
  ));
