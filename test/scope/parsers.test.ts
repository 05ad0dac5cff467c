import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/base/errors.js";
import { matches } from "../../src/scope/match.js";
import { countExpansions, expandBraces } from "../../src/scope/syntax.js";
import { runs } from "../support/parsers.js";
import { scratchRepo } from "../support/repo.js";
import { exact, regionsOf } from "./support.js";

// What regions mean is tested in test/scope. These are about the way from typed text to regions.

const text = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((list) => list.join(""));
const isCovered = (regions, path) => regions.some((region) => matches(region, path, exact));

test("braces expand as bash expands them", () => {
  const { braces } = fc.letrec((tie) => ({
    braces: fc
      .array(fc.oneof({ maxDepth: 2 }, text("a", "b", "/", "\\{", "\\}", "\\,"), tie("group")), { maxLength: 3 })
      .map((list) => list.join("")),
    group: fc.array(tie("braces"), { minLength: 2, maxLength: 3 }).map((list) => `{${list.join(",")}}`),
  }));
  const property = fc.property(
    braces.filter((it) => countExpansions(it) < 2000),
    (pattern) => {
      const words = execFileSync("bash", ["--norc", "-c", `printf '%s\\n' x${pattern}`], { encoding: "utf8" })
        .trimEnd()
        .split("\n");
      expect(expandBraces(`x${pattern}`).map((word) => word.replaceAll("\\", ""))).toEqual(words);
      expect(countExpansions(pattern)).toBe(words.length);
    },
  );
  fc.assert(property, runs(100));
});

test("a glob of files, typed in a folder, covers the files that git's own matcher lists there", () => {
  const repo = scratchRepo();
  const folders = ["", "a/", "b/", ".a/", "a/a/", "a/b/", "a/ab/", "b/a/", "a/a/b/"];
  const files = folders.flatMap((folder) =>
    ["a.x", "b.x", "ab.x", ".a.x", "a.b.x", "a.y"].map((name) => folder + name),
  );
  repo.commit(Object.fromEntries(files.map((file) => [file, ""])));
  const name = text("a", "b", ".a", "*", "?").map((it) => it.replace(/\*+/g, "*"));
  const glob = fc
    .tuple(fc.array(fc.oneof(name, fc.constant("**")), { maxLength: 2 }), name)
    .map(([way, last]) => [...way, `${last}.x`].join("/"));
  const property = fc.property(
    glob,
    fc.constantFrom(["", ""], ["a", ""], ["a", "./"], ["a/b", "../"]),
    (glob, [cwd, lead]) => {
      const listed = repo
        .git("-C", cwd, "ls-files", "--full-name", `:(glob)${lead}${glob}`)
        .split("\n")
        .filter(Boolean);
      const regions = regionsOf([lead + glob], { cwd, files });
      expect(files.filter((file) => isCovered(regions, file)).toSorted()).toEqual(listed.toSorted());
    },
  );
  fc.assert(property, runs(150));
});

test("a tracked file's name, typed as it is, means that file alone", () => {
  const name = text(
    "a",
    ".",
    " ",
    "*",
    "?",
    "{",
    "}",
    ",",
    "#",
    "[",
    "]",
    "(",
    "\\",
    "!",
    "~",
    "é",
    "e\u0301",
    "😀",
  ).map((it) => `x${it}`);
  const path = fc.array(name, { minLength: 1, maxLength: 2 }).map((names) => names.join("/"));
  const property = fc.property(path, fc.constantFrom("", "./", "/repo/"), (path, lead) => {
    expect(regionsOf([lead + path], { files: [path] })).toEqual([{ pattern: path.normalize("NFC"), kind: "literal" }]);
  });
  fc.assert(property, runs(1000));
});

test("any text is refused with a hint, or gives regions that stay inside the work tree", () => {
  const noise = fc.array(
    fc.oneof(
      fc.constantFrom(..."/*?{},#!\\~. a", "**", "..", ".git", "/repo"),
      fc.string({ unit: "binary", maxLength: 1 }),
    ),
  );
  const property = fc.property(noise, (pieces) => {
    let regions = [];
    try {
      regions = regionsOf([pieces.join("")], { cwd: "a", files: ["a/a"] });
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      expect(error.hints).not.toEqual([]);
    }
    for (const { pattern } of regions)
      expect(pattern.split("/").filter((name) => /^(\.{0,2}|\.git)$/.test(name))).toEqual([]);
  });
  fc.assert(property, runs(3000));
});
