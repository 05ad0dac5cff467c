import { classHighlighter, highlightTree } from "@lezer/highlight";
import { expect, test } from "vitest";
import { languageOf } from "../../web/editor/languages.js";

test.each([
  ["Cart.cs", "class Cart {} // A cart.", ["class", "// A cart."]],
  ["cart.c", "struct cart; // A cart.", ["struct", "// A cart."]],
  ["cart.hxx", "class Cart; // A cart.", ["class", "// A cart."]],
  ["Cart.php", "#[Entity] function total($class) {} # A cart.", ["function", "# A cart."]],
  ["Rakefile", "def total # A cart.", ["def", "# A cart."]],
])("highlights the keywords and comments of %s", async (path, text, expected) => {
  const language = await languageOf(path);
  const found: string[] = [];
  if (language)
    highlightTree(language.parser.parse(text), classHighlighter, (from, to, classes) => {
      if (/keyword|comment/.test(classes)) found.push(text.slice(from, to));
    });
  expect(found).toEqual(expected);
});
