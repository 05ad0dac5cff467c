import { describe, expect, test } from "vitest";
import { leftoverMarkers, underlinesOf } from "../../src/app/resolve/editor/leftovers.js";
import { leftoverMarkers as onThePage } from "../../web/editor/markers.js";

const hunks = [{ current: ["Heading", "=======", "ours"], incoming: ["theirs"] }];

describe.each([
  ["the server", leftoverMarkers],
  ["the page", onThePage],
])("%s", (_, find) => {
  test.each([
    ["keeps a side's own underline", "a.md", "top|Heading|=======|ours|theirs|end", []],
    ["finds the middle marker beside that underline", "a.md", "top|Heading|=======|ours|=======|theirs|end", [5]],
    ["finds it when the side with the underline was dropped", "a.md", "top|=======|theirs|end", [2]],
    ["finds it when the other side was dropped", "a.md", "top|ours|=======|end", [3]],
    ["finds it below an edited line", "a.md", "top|ours, edited|=======|theirs|end", [3]],
    ["keeps the underlines of typed headings", "a.md", "top||One|=======||Changes|=======|theirs|end", []],
    ["takes no such line for a heading in code", "a.ts", "top|Heading|=======|One|=======|end", [5]],
    ["finds the outer markers", "a.md", "<<<<<<< a|top|>>>>>>> b", [1, 3]],
  ])("%s", (_, path, text, expected) => {
    const file = { ownMarkers: ["======="], underlines: underlinesOf(path, hunks, [["top"], ["end"]]) };
    expect(find(file, text.split("|"))).toEqual(expected);
  });
});
