import { expect, test } from "vitest";
import { conflicted } from "../../support/conflicted.js";

const file = (first: string, second: string, middle = "c") => ({
  "a.cfg": `top\n${first}\n}\na\nb\n${middle}\nd\ne\n${second}\nend\n`,
});
const twoHunks = () =>
  conflicted({ ...file("old", "old"), "b.cfg": "one\n" }, file("}\nours", "ours"), file("theirs", "theirs"));

test("each hunk's strategy is read from the result", async () => {
  const merge = await twoHunks();
  const strategies = async (files) => (await merge.plan(files)).choices.map(({ strategy }) => strategy);
  expect(await strategies({})).toEqual(["unresolved", "unresolved"]);
  expect(await strategies(file("}\nours", "theirs"))).toEqual(["current", "incoming"]);
  expect(await strategies(file("theirs\n}\nours", "ours and theirs"))).toEqual(["both", "mix"]);
  expect(await strategies(file("other", "ours\ntheirs", "edited"))).toEqual(["mix", "both"]);
  expect(await strategies({ "a.cfg": null })).toEqual(["mix", "mix"]);
});

test("a plan is the same whatever the order of both sides and the spacing, and differs by anything else", async () => {
  const merge = await twoHunks();
  const prints = async (results) =>
    new Set((await Promise.all(results.map((files) => merge.plan(files)))).map((plan) => plan.fingerprint));
  const first = file("a mix", "ours\ntheirs");
  const same = [first, file("  a   mix\n", "theirs\n\n  ours"), { ...first, "b.cfg": "one\n\n" }];
  expect((await prints(same)).size).toBe(1);
  const others = [
    first,
    file("another mix", "ours\ntheirs"),
    file("a mix", "ours"),
    file("a mix", "ours\ntheirs", "edited"),
    { ...first, "b.cfg": "two\n" },
    { ...first, "b.cfg": null },
    { ...first, "new.cfg": "" },
  ];
  expect((await prints(others)).size).toBe(others.length);
});

test("in Python, another indentation is another plan", async () => {
  const body = (text: string) => ({ "a.py": `def f():\n    ${text}\n` });
  const merge = await conflicted(body("old()"), body("if a: b()"), body("c()"));
  const [inside, outside] = await Promise.all(
    ["        ", "    "].map((indent) => merge.plan(body(`if a:\n        b()\n${indent}c()`))),
  );
  expect(inside.fingerprint).not.toBe(outside.fingerprint);
});

test("a conflict without markers is judged by whose file is there", async () => {
  const merge = await conflicted({ "a.cfg": "old\n", keep: "" }, { "a.cfg": "new\n" }, { "a.cfg": null });
  const strategy = async (files, decided?) => (await merge.plan(files, decided)).choices;
  expect(await strategy({}, ["a.cfg"])).toEqual([{ path: "a.cfg", strategy: "current" }]);
  expect(await strategy({}, [])).toEqual([{ path: "a.cfg", strategy: "unresolved" }]);
  expect(await strategy({ "a.cfg": null })).toEqual([{ path: "a.cfg", strategy: "incoming" }]);
  expect(await strategy({ "a.cfg": "other\n" })).toEqual([{ path: "a.cfg", strategy: "mix" }]);
});
