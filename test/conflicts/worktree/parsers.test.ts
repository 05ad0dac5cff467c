import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { splitAtMarkers } from "../../../src/conflicts/worktree/hunks.js";
import { hasNewMarkers } from "../../../src/conflicts/worktree/markers.js";
import { runs } from "../../support/parsers.js";
import { scratchRepo } from "../../support/repo.js";

const lookalikes = ["=======", "<<<<<<< HEAD", ">>>>>>> theirs", "||||||| base", "<<<<<<<", "===", "<<< x", "", "text"];
const lines = fc.array(fc.constantFrom(...lookalikes), { maxLength: 3 });
const conflicts = fc.array(fc.record({ above: lines, current: lines, base: lines, incoming: lines }), {
  minLength: 1,
  maxLength: 3,
});
const manner = fc.record({
  size: fc.constantFrom(3, 7, 7, 12),
  eol: fc.constantFrom("\n", "\r\n"),
  // After a rename, git adds the side's path to its label.
  suffix: fc.constantFrom("", ":old name.txt", ":é\u2028.txt"),
});

/** Three versions that differ in each conflict's lines, and what real git makes of them. */
function merged(repo, parts, { size, eol, suffix }) {
  const textOf = (list) => list.map((line) => line + eol).join("");
  const gap = (at) => [1, 2, 3, 4].map((line) => `gap ${at}.${line}`);
  const version = (key) =>
    textOf(parts.flatMap((part, at) => [...part.above, ...gap(at), `${key} ${at}`, ...part[key], ...gap(`${at}b`)]));
  const texts = { current: version("current"), base: version("base"), incoming: version("incoming") };
  repo.write(texts);
  const label = (side) => ["-L", side === "base" ? "1a2b3c4" : `ambit/t-4f7k2m/${side}${suffix}`];
  const args = [
    "merge-file",
    "-p",
    "--diff3",
    `--marker-size=${size}`,
    ...Object.keys(texts).flatMap(label),
    ...Object.keys(texts),
  ];
  const { stdout, status } = spawnSync("git", args, { cwd: repo.root, env: repo.env, encoding: "utf8" });
  return { texts, provisional: stdout, count: status, textOf };
}

test("the hunks of git's merge are found, and each part is a piece of its own side", () => {
  const repo = scratchRepo();
  const property = fc.property(conflicts, manner, (parts, manner) => {
    const { texts, provisional, count, textOf } = merged(repo, parts, manner);
    // Where git has taken some lines of one side without a conflict, no side can be put together again.
    fc.pre(count === parts.length);
    const blobs = Object.entries({ ...texts, provisional }).map(([key, text]) => [key, { text }]);
    const { hunks, around } = splitAtMarkers({ path: "a.txt", ...Object.fromEntries(blobs) });
    expect(hunks).toHaveLength(count);
    for (const hunk of hunks) expect(provisional.split(manner.eol)[hunk.line - 1]).toMatch(/^<+ ambit\//);
    // With git's markers at a size that no line imitates, a plain split is the truth.
    const plain = merged(repo, parts, { ...manner, size: 30 }).provisional.split(/^[<|=>]{30}[^\n]*\n/m);
    const found = around.flatMap((text, at) => [
      text,
      ...(hunks[at] ? [hunks[at].current, hunks[at].base, hunks[at].incoming] : []),
    ]);
    expect(found.map(textOf)).toEqual(plain);
  });
  fc.assert(property, runs(150));
});

test("markers are seen while any edge of a hunk is left, and never in lines that a side had", () => {
  const repo = scratchRepo();
  const path = fc.constantFrom("a.ts", "a.md", "README");
  const property = fc.property(conflicts, manner, path, fc.nat(), (parts, manner, path, pick) => {
    const { texts, provisional } = merged(repo, parts, manner);
    const sides = [texts.current, texts.incoming];
    expect(hasNewMarkers(path, provisional, sides)).toBe(true);
    for (const clean of [...sides, sides.join("")]) expect(hasNewMarkers(path, clean, sides)).toBe(false);
    const edges = provisional.split(manner.eol).filter((line) => line.includes(" ambit/"));
    expect(hasNewMarkers(path, texts.current + edges[pick % edges.length] + manner.eol, sides)).toBe(true);
  });
  fc.assert(property, runs(100));
});
