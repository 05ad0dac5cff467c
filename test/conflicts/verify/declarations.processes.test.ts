import { expect, test } from "vitest";
import { conflicted } from "../../support/conflicted.js";

/** A file with `§` in a line that both sides change and `¶` at its end, and the declaration that one side adds there. */
// biome-ignore format: one case reads best on one line
const CASES: [path: string, file: string, added: string, name: string][] = [
  ["A.cs", "class A {\n  int[] limits = { § };\n\n  void Parse() {}\n¶}\n", "\n  void Parse(string text) {\n    Json.Read(text);\n  }\n", "A.Parse"],
  ["a.c", "int limits[] = { § };\n\nvoid first(void) {}\n¶", "\nvoid parse(char *text) {\n  json_read(text);\n}\n", "parse"],
  ["a.cpp", "int limits[] = { § };\n\nvoid A::first() {}\n¶", "\nvoid A::parse(Text text) {\n  json::read(text);\n}\n", "A.parse"],
  ["a.php", "<?php\nconst LIMITS = [§];\n\nfunction first() {}\n¶", "\nfunction parse($text) {\n  json_decode($text);\n}\n", "parse"],
  ["a.rb", "class A\n  LIMITS = [§]\n\n  def first; end\n¶end\n", "\n  def parse(text)\n    JSON.load(text)\n  end\n", "A.parse"],
];

test("a resolution that drops a new declaration or overload is refused, in each language", async () => {
  const files = (limits: string, withAdded = false) =>
    Object.fromEntries(
      CASES.map(([path, file, added]) => [
        path,
        file.replace("§", limits).replace("¶", () => (withAdded ? added : "")),
      ]),
    );
  const merge = await conflicted(files("low"), files("low, middle"), files("low, high", true));
  expect((await merge.review(files("low, middle, high", true))).failed).toBeUndefined();

  const { failed } = await merge.review(files("low, middle, high"));
  expect(failed?.check).toBe("dropped-work");
  for (const [path, , , name] of CASES)
    expect(failed?.problems.find((problem) => problem.includes(`${path} `) || problem.includes(`${path}:`))).toContain(
      name,
    );
});
