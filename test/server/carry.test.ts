import { expect, test } from "vitest";
import { carry } from "../../web/editor/carry.js";

const block = (n: number) => `<<<<<<< a\nours ${n}\n=======\ntheirs ${n}\n>>>>>>> b\n`;
const merge = (top: string, middle: string, end: string) => top + block(1) + middle + block(2) + end;
const origin = merge("top\n", "}\n", "end\n");
const blocks = [1, 2].map((n) => ({ current: `ours ${n}\n`, incoming: `theirs ${n}\n` }));
const onto = (content: string, text: string, from = origin) =>
  carry({ origin: from, text }, { content, blocks }, { current: "a", incoming: "b" });

test("work on the blocks is carried to a merge whose other text has changed", () => {
  const later = merge("new\ntop\n", "};\n", "");
  expect(onto(later, "top\nmine\n}\nboth\nof them\nend\n")).toBe("new\ntop\nmine\n};\nboth\nof them\n");
  expect(onto(later, `top\n}\n${block(2)}end\n`)).toBe(`new\ntop\n};\n${block(2)}`);
  expect(onto(later, "top\nif {}\n}\nend\n")).toBe("new\ntop\nif {}\n};\n");
  expect(onto(later, origin)).toBe(later);
  expect(onto(origin, "one\n}\ntwo\n", merge("", "}\n", ""))).toBe("top\none\n}\ntwo\nend\n");
});

test("a line that could be either the work's or the file's is a doubt only if the file's has changed", () => {
  const text = "top\n{\n}\n}\ntwo\nend\n";
  expect(onto(merge("top\n", "};\n", "end\n"), text)).toBeUndefined();
  expect(onto(merge("TOP\n", "}\n", "end\n"), text)).toBe(text.replace("top", "TOP"));
});

test("nothing is carried past another block, or an edit outside the blocks", () => {
  const later = merge("new\ntop\n", "}\n", "end\n");
  for (const text of [
    "TOP\none\n}\ntwo\nend\n",
    "top\none\ntwo\nend\n",
    "top\n}\nthe end\n",
    "top\n}\nend\nmore\n",
    "",
  ])
    expect(onto(later, text), text).toBeUndefined();
  expect(onto(later, "top\n}\nend\n", origin.replace("ours 2", "older"))).toBeUndefined();
});
