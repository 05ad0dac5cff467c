import { expect, test } from "vitest";
import { mergeByRule } from "../../../src/conflicts/rules/mechanical.js";

const cases = (text) =>
  `function f(x) {\n  switch (x) {\n    case 1:\n      a();\n${text}    case 2:\n      b();\n  }\n}\n`;
const added = "    case 3:\n      return 3;\n";
const merge = (current) =>
  mergeByRule("a.ts", { base: cases("      return 1;\n"), current, incoming: cases(`      return 1;\n${added}`) });

test("a new case is merged with a change to the case above it", async () => {
  expect(await merge(cases("      return 0;\n"))).toEqual({
    text: cases(`      return 0;\n${added}`),
    rules: ["neighbours"],
  });
});

test("a new case is not put under one that now runs on into the next", async () => {
  expect(await merge(cases(""))).toBeUndefined();
});
