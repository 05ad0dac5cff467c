import { isAbsolute, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";

interface Finding {
  file: string;
  what: string;
}

/** Returns undefined if the output is not from this tool, and "unknown" if the number of findings is not clear. */
type Reader = (lines: string[]) => Finding[] | "unknown" | undefined;

// biome-ignore lint/suspicious/noControlCharactersInRegex: Biome links its rules, and older Nodes strip links badly.
const hyperlink = /\x1b\]8;[^\x07\x1b]*(\x07|\x1b\\)/g;

/**
 * Returns one key for each finding in the console output of ESLint, Biome, ruff, go vet or clippy. Keys have no line
 * numbers, so they can be compared between trees, and they can repeat. Returns undefined if the output is from another
 * tool, or the number of findings is unknown.
 */
export function lintFindings(output: string, root: string): string[] | undefined {
  const lines = stripVTControlCharacters(output.replace(hyperlink, "")).split(/\r?\n/);
  // One script may run several linters.
  const readings = [eslint, biome, ruff, clippy].flatMap((read) => [read(lines)].filter((it) => it !== undefined));
  const all = readings.length > 0 ? readings : [goVet(lines)];
  if (!all.every((reading) => Array.isArray(reading))) return undefined;
  return all.flat().map(({ file, what }) => {
    const path = isAbsolute(file) ? relative(root, file) : file.replace(/^\.\//, "");
    return `${path}: ${what.replaceAll(`${root}/`, "").replace(/(\.\w+):\d+(:\d+)?/g, "$1")}`;
  });
}

/** The sum of the numbers that a pattern captures, or undefined if it matches nowhere. */
function total(lines: string[], pattern: RegExp): number | undefined {
  const matches = lines.flatMap((line) => [pattern.exec(line)].filter((match) => match !== null));
  return matches.length === 0 ? undefined : matches.reduce((sum, match) => sum + Number(match[1] ?? 0), 0);
}

const eslint: Reader = (lines) => {
  const findings: Finding[] = [];
  let file = "";
  for (const line of lines) {
    const message = /^\s+\d+:\d+\s+(?:error|warning)\s+(\S.*)$/.exec(line)?.[1];
    if (message)
      findings.push({
        file,
        what: message
          .trim()
          .split(/\s{2,}/)
          .at(-1) as string,
      });
    else if (/^(\/|\S+\.\w+$)/.test(line)) file = line.trim();
  }
  const stated = total(lines, /^[✖×] (\d+) problems? \(/);
  if (stated === undefined && findings.length === 0) return undefined;
  return stated === findings.length ? findings : "unknown";
};

const biome: Reader = (lines) => {
  const findings = lines.flatMap((line, at) => {
    const [, file, what] = /^(\S.*?)(?::\d+:\d+)? ([a-z][\w/]*) +(?:[A-Z]+ +)*━+$/.exec(line) ?? [];
    // An "i" marks an informational message, which the totals of errors and warnings do not include.
    return file && what && !/^\s+[iℹ] /.test(lines[at + 2] ?? "") ? [{ file, what }] : [];
  });
  const end = lines.findIndex((line) => /^Checked \d+ files? in /.test(line));
  if (end < 0) return findings.length > 0 ? "unknown" : undefined;
  const stated = total(lines.slice(end), /^Found (\d+) (?:error|warning)s?\.$/) ?? 0;
  const unshown = Array.from({ length: Math.max(stated - findings.length, 0) }, () => ({
    file: "",
    what: "not shown",
  }));
  return [...findings, ...unshown];
};

const ruff: Reader = (lines) => {
  const findings = lines.flatMap((line, at) => {
    const short =
      /^(\S.*?\.(?:pyi?|ipynb|toml))(?::cell \d+)?:\d+:\d+: ([A-Z]+\d+|SyntaxError|[a-z]+(?:-[a-z]+)+)\b/.exec(line);
    if (short) return [{ file: short[1] as string, what: short[2] as string }];
    const what = /^(?:error\[)?([A-Z]+\d+|[a-z]+(?:-[a-z]+)*)\b/.exec(line)?.[1];
    const file = /^\s*--> (.*?\.(?:pyi?|ipynb)|.*(?:pyproject|ruff)\.toml)(?::cell \d+)?:\d+:\d+$/.exec(
      lines[at + 1] ?? "",
    )?.[1];
    return what && file ? [{ file, what }] : [];
  });
  if (findings.length === 0) return lines.includes("All checks passed!") ? [] : undefined;
  const stated =
    total(lines, /^Found (\d+) errors?\.$/) ?? total(lines, /^Found \d+ errors? \(\d+ fixed, (\d+) remaining\)/);
  return stated === findings.length ? findings : "unknown";
};

const clippy: Reader = (lines) => {
  const findings = lines.flatMap((line, at) => {
    const what = /^(?:warning|error)(?:\[\w+\])?: (.*)$/.exec(line)?.[1];
    const file = /^\s*--> (.*\.rs|.*Cargo\.toml):\d+:\d+$/.exec(lines[at + 1] ?? "")?.[1];
    return what && file ? [{ file, what }] : [];
  });
  const hasLine = (pattern: RegExp) => lines.some((line) => pattern.test(line));
  const hasFinished = hasLine(/^\s+Finished .*target\(s\)/);
  if (findings.length === 0) return hasFinished ? [] : undefined;
  // With `--quiet`, cargo prints no start or end message, and a blank line follows the last finding.
  const isQuiet = !hasLine(/^\s+(Checking|Compiling) \S+ v\d/) && lines.at(-2) === "";
  return hasFinished || isQuiet || hasLine(/^error: could not compile /) ? findings : "unknown";
};

const goVet: Reader = (lines) => {
  const findings = lines.flatMap((line) => {
    const [, file, what] = /^(?:vet: )?(\S.*?\.(?:go|s)):\d+:\d+: (.*)$/.exec(line) ?? [];
    return file && what ? [{ file, what }] : [];
  });
  return findings.length > 0 ? findings : undefined;
};
