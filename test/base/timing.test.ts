import { expect, test } from "vitest";
import { pollDelayAfter } from "../../src/base/timing.js";

test("a minute's wait in a busy journal takes about a hundred looks, and no look comes much too late", () => {
  let looks = 0;
  for (let waited = 0; waited < 60_000; waited += pollDelayAfter(waited)) {
    looks++;
    expect(pollDelayAfter(waited)).toBeLessThanOrEqual(Math.min(1000, 25 + waited / 10));
  }
  expect(looks).toBeLessThan(110);
});
