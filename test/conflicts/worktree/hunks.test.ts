import { expect, test } from "vitest";
import { commitOn, conflicted, laidOut } from "../../support/conflicted.js";
import { scratchRepo } from "../../support/repo.js";

test.each([3, 7, 12])("hunks are found with CRLF and markers of %i characters", async (size) => {
  const file = (word: string) => ({ "a.cfg": `top\r\n${word} 1\r\na\r\nb\r\nc\r\nd\r\n${word} 2\r\n` });
  const attributes = { ".gitattributes": `* conflict-marker-size=${size}\n` };
  const merge = await conflicted({ ...file("old"), ...attributes }, file("ours"), file("theirs"));
  expect(await merge.hunks()).toEqual([
    { path: "a.cfg", number: 1, line: 2, current: ["ours 1"], base: ["old 1"], incoming: ["theirs 1"] },
    { path: "a.cfg", number: 2, line: 13, current: ["ours 2"], base: ["old 2"], incoming: ["theirs 2"] },
  ]);
  expect((await merge.review({}, { decided: ["a.cfg"] })).failed?.check).toBe("markers");
});

test.each(["guide.md", "guide.rst"])("an underline in a hunk of %s is no marker", async (path) => {
  const [ours, theirs] = ["Install\n=======\nRun it.\n", "Licence\n=======\nFree.\nSupport\n=======\n"];
  const file = (text: string) => ({ [path]: `Intro.\n${text}End.\n` });
  const merge = await conflicted(file("Old one\n======= \n"), file(ours), file(theirs));
  const lines = (text: string) => text.trimEnd().split("\n");
  expect(await merge.hunks()).toMatchObject([{ current: lines(ours), incoming: lines(theirs) }]);
  expect(await merge.review(file(ours + theirs))).toEqual({ excused: [] });
  expect((await merge.plan(file(ours + theirs))).choices).toEqual([{ path, hunk: 1, strategy: "both" }]);
});

test("an underline in the base's part of a hunk is no marker", async () => {
  const file = (text: string) => ({ "a.rst": `Intro.\n${text}End.\n` });
  const merge = await conflicted(file("Old one\n=======\n"), file(""), file("New one\n=======\nText.\n"));
  expect(await merge.hunks()).toMatchObject([
    { current: [], base: ["Old one", "======="], incoming: ["New one", "=======", "Text."] },
  ]);
});

test("the markers of a criss-cross base stay inside their hunk", async () => {
  const repo = scratchRepo({ "a.cfg": "old\n" });
  const [a, b] = ["a\n", "b\n"].map((text) => commitOn(repo, "main", { "a.cfg": text }));
  const [current, incoming] = ["ours\n", "theirs\n"].map((text) =>
    repo.git("commit-tree", "-p", a, "-p", b, "-m", "Merge", `${commitOn(repo, a, { "a.cfg": text })}^{tree}`),
  );
  const hunks = await (await laidOut(repo, current, incoming)).hunks();
  expect(hunks).toMatchObject([{ current: ["ours"], incoming: ["theirs"] }]);
  expect(hunks[0].base[0]).toMatch(/^<{9} /);
});
