import { expect, test } from "vitest";
import { excerpt } from "../../src/checks/excerpt.js";

const times = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");

test("short output is kept whole, without colours or redrawn lines", () => {
  expect(excerpt("10%\r100%\r\n\x1b[32m✓ a\x1b[0m\r\nnpm error code 1\r\n")).toBe("100%\n✓ a\nnpm error code 1");
});

test("Mocha's failures are kept, and its passes, the coverage table and npm's trailer are not", () => {
  const failure = "  1 failing\n\n  1) cart adds:\n     AssertionError: 1 == 2\n      at test/cart.js:3:1";
  const output = [
    times(1200, (n) => `  suite ${n}\n    ✔ throws Error: ${n}`),
    failure,
    "      at process.processImmediate (node:internal/timers:483:21)",
    "-----|---------|----------|",
    "File | % Stmts | % Branch |",
    times(200, (n) => ` f${n}.js |   100 |   87.5 |   100 |   100 | 12`),
    "npm error Lifecycle script `test` failed with error:",
  ].join("\n");
  expect(excerpt(output)).toBe(`[…]\n${failure}\n[…]`);
});

test.each([
  [
    "TAP",
    "not ok 7 - adds\n  ---\n  error: '1 == 2'",
    (n: number) => `ok ${n} - error\n  ---\n  duration_ms: 1\n  ...`,
  ],
  ["Go", "    cart_test.go:3: got 1, want 2\n--- FAIL: TestCart (0.00s)", (n: number) => `ok  \tx/error${n}\t0.1s`],
  [
    "rustc",
    "error[E0308]: mismatched types\n --> src/lib.rs:1:9",
    (n: number) => `warning: unused variable: \`v${n}\``,
  ],
  ["an unknown tool", "could not connect: permission denied", (n: number) => `step ${n}`],
])("a failure in the middle of the output of %s is found", (_, failure, filler) => {
  expect(excerpt([times(500, filler), failure, times(500, filler)].join("\n"))).toContain(failure);
});

test("a test file that crashed under Node is explained", () => {
  const passes = times(300, (n) => `✔ case ${n}`);
  const output = `SyntaxError: Unexpected token\n${passes}\n✖ failing tests:\n\n✖ b.js (1ms)\n  'test failed'`;
  expect(excerpt(output)).toContain("SyntaxError: Unexpected token");
});

test("a run that was killed shows how far it got", () => {
  expect(excerpt(times(500, (n) => `✔ case ${n}`))).toMatch(/^\[…\]\n[^[]*case 499$/);
});

test.each([
  ["many errors", times(30_000, (n) => `a.ts(${n},1): error TS2322: wrong type`), "a.ts(0,1)"],
  ["long lines", times(100, (n) => `${n}${"x".repeat(20_000)}`), "99x"],
  ["long passing lines", times(200, (n) => `✔ ${n}${"x".repeat(9000)}`), "199x"],
])("%s stay within the limits", (_, output, kept) => {
  const text = excerpt(output);
  expect(text).toContain(kept);
  expect(text.length).toBeLessThanOrEqual(8000);
  expect(text.split("\n").length).toBeLessThanOrEqual(120);
});
