import { expect, test } from "vitest";
import { lintFindings } from "../../src/checks/findings.js";

const eslint = (root: string, line: number) => `
\x1b[4m${root}/src/a.js\x1b[24m
  \x1b[2m${line}:5\x1b[22m   \x1b[31merror\x1b[39m    'a' is never used  \x1b[2mno-unused-vars\x1b[22m
  ${line}:12  warning  'b' is never used  no-unused-vars

${root}/b.js
  1:5  error  Parsing error: Unexpected token =

✖ 3 problems (2 errors, 1 warning)
`;

test("ESLint's findings have the same keys in another folder and on other lines", () => {
  const keys = ["src/a.js: no-unused-vars", "src/a.js: no-unused-vars", "b.js: Parsing error: Unexpected token ="];
  expect(lintFindings(eslint("/one", 1), "/one")).toEqual(keys);
  expect(lintFindings(eslint("/two", 70), "/two")).toEqual(keys);
});

const biome = `a.js:3:27 lint/style/useTemplate  FIXABLE  ━━━━

  i Advice.

a.js:1:1 \x1b]8;;https://example.com/no-debugger\x1b\\lint/suspicious/noDebugger\x1b]8;;\x1b\\  FIXABLE  ━━━━

  × An error.

a.js format ━━━━

  × Another.

Diagnostics not shown: 2.
Checked 3 files in 7ms. No fixes applied.
Found 3 errors.
Found 1 warning.
Found 1 info.
check ━━━━
`;

test("what Biome does not show is counted from its totals, and advice is not", () => {
  const shown = ["a.js: lint/suspicious/noDebugger", "a.js: format"];
  expect(lintFindings(biome, "/app")).toEqual([...shown, ": not shown", ": not shown"]);
  expect(lintFindings("Checked 3 files in 7ms. No fixes applied.\n", "/app")).toEqual([]);
});

const ruff =
  "F401 [*] `os` is unused\n --> a.py:1:8\n  |\n\ninvalid-syntax: No name\n --> b.py:1:5\n\nFound 2 errors.\n";

test("ruff is read in its full and its concise form", () => {
  const concise = "a.py:1:8: F401 [*] `os` is unused\nb.py:1:5: invalid-syntax: No name\nFound 2 errors.\n";
  for (const output of [ruff, concise]) {
    expect(lintFindings(output, "/app")).toEqual(["a.py: F401", "b.py: invalid-syntax"]);
  }
});

test("go vet's messages lose the places that they mention", () => {
  const output = "# m\n./a.go:2:16: self-assignment of a\nvet: sub/b.go:4:2: tag repeats that at b.go:3\n";
  expect(lintFindings(output, "/app")).toEqual(["a.go: self-assignment of a", "sub/b.go: tag repeats that at b.go"]);
});

const warning = "warning: unused variable: `x`\n --> src/lib.rs:1:33\n  |\n\n";
const clippy = `    Checking a v0.1.0\n${warning}warning: \`a\` (lib) generated 1 warning\n    Finished \`dev\` target(s) in 1s\n`;

test("clippy's summaries are no findings", () => {
  for (const output of [clippy, warning, `${warning}error: could not compile \`a\` (lib)\n`]) {
    expect(lintFindings(output, "/app")).toEqual(["src/lib.rs: unused variable: `x`"]);
  }
});

test("one script may run two linters", () => {
  expect(lintFindings(eslint("/app", 1) + ruff, "/app")).toHaveLength(5);
});

test("output that is cut off, or no known linter's, gives no count", () => {
  const cut = [eslint("/app", 1), biome, ruff, clippy].map((output) => output.slice(0, output.length * 0.6));
  for (const output of [...cut, eslint("/app", 1).slice(90), "", "Something is wrong in a.js\n"]) {
    expect(lintFindings(output, "/app"), output).toBeUndefined();
  }
});
