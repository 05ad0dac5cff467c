import { stripVTControlCharacters } from "node:util";

const maxLines = 120;
const maxCharacters = 8000;
const maxLineLength = 400;
const summaryLines = 8;
const gap = "[…]";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

const passingTest = anyOf(
  /^\s*(✓|✔|√|ok\s|PASS\b|\(pass\)|--- (PASS|SKIP)|=== (RUN|PAUSE|CONT)|# Subtest:)/,
  /^test .* \.\.\. (ok|ignored)|^\S+::.* (PASSED|SKIPPED)\b|^\?\s.*\[no test files\]/,
);

const noise = anyOf(
  /^npm (ERR!|error) (code (\d+|ELIFECYCLE)$|errno|path|workspace|location|command|Lifecycle|A complete log|Failed at|This is prob)/,
  /^npm (notice|warn|WARN)|^\s*ELIFECYCLE|^info Visit https:\/\/yarnpkg|^error Command failed with exit code/,
  // Coverage tables of Istanbul, Node and coverage.py.
  /^(# |ℹ )?-+(\|-*)+$|\|\s*(% Stmts|line %)|(\|\s*[\d.]+\s*){3}\||^\S+(\s+\d+){2,4}\s+[\d.]+%/,
  // Stack frames outside the project.
  /^\s*(at |❯ ).*(node_modules\/|\bnode:|\b(org\.junit|java\.base|org\.apache\.maven|org\.gradle)\b)|^\s+\S.* \(node:.*\)$/,
  /^\s+(node:\S+$|at \/rustc\/|\d+: (core|std|__rustc)::)/,
  /^\s*(Compiling|Downloading|Downloaded|Checking) \S+ v\d|^\[INFO\] Download/,
);

/** Where a runner starts to describe its failures, after listing every test. */
const failureSection =
  /^\s*\d+ failing$|^⎯+ (Failed|Unhandled)|^✖ failing tests:|^=+ (FAILURES|ERRORS) =+$|^failures:$|^Summary of all failing tests/;

const failure = anyOf(
  /^\s*(not ok\b|FAIL\b|FAILED\b|--- FAIL|\(fail\)|[✖✗×●] |\d+\) )/,
  /^\s*(Uncaught )?[\w.]*(Error|Exception)\b( \[\w+\])?:|^(panic|fatal error):|panicked at|^Traceback /,
  /^error\b|^\[ERROR\]|\berror( [A-Z]+\d+)?:|^\s+\d+:\d+\s+error\s|^\S+\.(go|py):\d+:\d+: |^\* What went wrong/,
  /^[A-Z]+\d{3,4} |^E {2,}|^_{3,} .* _{3,}$|^---- .* ----$| FAILED$/,
);

const suspicious = /\b(error|fail(ed|ure|s)?|fatal|cannot|not found|denied|timed out)\b/i;

/** The part of a failed check's output that explains the failure, small enough for a terminal or a prompt. */
export function excerpt(output: string): string {
  const lines = stripVTControlCharacters(output)
    .trimEnd()
    .split(/\r*\n/)
    // A carriage return on its own redraws the line, as progress bars do.
    .map((line) => line.slice(line.lastIndexOf("\r") + 1).trimEnd());
  const whole = lines.join("\n");
  if (lines.length <= maxLines && whole.length <= maxCharacters) return whole;
  return select(lines.map((line) => (line.length > maxLineLength ? `${line.slice(0, maxLineLength)} ${gap}` : line)));
}

function select(lines: string[]): string {
  const candidates = lines
    .map((text, number) => ({ text, number }))
    .filter(({ text, number }) => !noise.test(text) && (text !== "" || lines[number - 1] !== ""));
  // For a test file that crashed, Node's failure list shows only this line. The crash itself is printed earlier.
  const crashed = lines.includes("  'test failed'");
  const section = crashed ? -1 : candidates.findIndex(({ text }) => failureSection.test(text));
  const pool = candidates.slice(Math.max(section, 0));
  const kept = new Set<number>();
  let lineCount = 1;
  let characters = gap.length;

  const keep = (index: number): boolean => {
    const line = pool[index];
    if (!line || passingTest.test(line.text)) return false;
    if (kept.has(line.number)) return true;
    // An isolated line adds a gap mark, and a line that closes a gap removes one.
    const marks = 1 - Number(kept.has(line.number - 1)) - Number(kept.has(line.number + 1));
    const cost = line.text.length + 1 + marks * (gap.length + 1);
    if (lineCount + 1 + marks > maxLines || characters + cost > maxCharacters) return false;
    kept.add(line.number);
    lineCount += 1 + marks;
    characters += cost;
    return true;
  };
  const keepRun = (from: number, step: 1 | -1, length: number) => {
    for (let taken = 0; taken < length && keep(from + taken * step); taken++);
  };
  const keepAround = (pattern: RegExp, before: number, after: number): boolean => {
    let found = false;
    for (const [index, { text }] of pool.entries()) {
      if (!pattern.test(text) || passingTest.test(text)) continue;
      // Stop when the excerpt is full. Earlier failures often cause the later ones, so parts of those would not help.
      if (!keep(index)) return true;
      found = true;
      keepRun(index + 1, 1, after);
      keepRun(index - 1, -1, before);
    }
    return found;
  };

  keepRun(pool.length - 1, -1, summaryLines);
  if (section >= 0) keep(0);
  const explained = keepAround(failure, 3, 20) || keepAround(suspicious, 2, 4);
  if (section >= 0) keepRun(0, 1, maxLines);
  else if (!explained) keepRun(pool.length - 1, -1, maxLines);
  // The output has only passing tests, as when the run was killed. The last lines show how far it got.
  if (kept.size === 0) return [gap, ...lines.slice(-summaryLines)].join("\n");

  return lines
    .flatMap((text, number) => (kept.has(number) ? text : number === 0 || kept.has(number - 1) ? gap : []))
    .join("\n");
}
