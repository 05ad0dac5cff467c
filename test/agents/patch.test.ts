import fc from "fast-check";
import { expect, test } from "vitest";
import { patchEdits } from "../../src/agents/hooks/patch.js";
import { shellEdits } from "../../src/agents/hooks/shell.js";

const seeded = { seed: 20260105, numRuns: 500 };
const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const pathsOf = (edits) => edits.map(({ path }) => path);

const path = fc.constantFrom("a.ts", "src/b c.ts", "app/(shop)/[id]/$x.tsx", "/abs/d", "../e", "é.md");
// Includes lines that look like patch syntax, which a careless parser would misread.
const line = fc.oneof(
  fc.string(),
  fc.constantFrom("*** Add File: trap", "*** Move to: trap", "*** End Patch", "*** End of File", "@@", "+", "-", ""),
);
const lines = fc.array(line, { maxLength: 4 });
const section = fc.record({ kind: fc.constantFrom("add", "update", "move", "delete"), path, to: path, lines });

function render({ kind, path, to, lines }) {
  if (kind === "delete") return [`*** Delete File: ${path}`];
  if (kind === "add") return [`*** Add File: ${path}`, ...lines.map((text) => `+${text}`)];
  const move = kind === "move" ? [`*** Move to: ${to}`] : [];
  return [`*** Update File: ${path}`, ...move, "@@", ...lines.map((text, index) => " +-"[index % 3] + text)];
}

test("every path of a patch is reported once, with its last change, also inside a shell command", () => {
  const property = fc.property(fc.array(section, { minLength: 1 }), fc.constantFrom("\n", "\r\n"), (sections, eol) => {
    const deleted = new Map();
    for (const { kind, path, to } of sections) {
      deleted.set(path, kind === "delete" || kind === "move");
      if (kind === "move") deleted.set(to, false);
    }
    const text = patch(...sections.flatMap(render)).replaceAll("\n", eol);
    for (const edits of [patchEdits(text), shellEdits(`apply_patch <<'EOF'\n${text}\nEOF`)])
      expect(edits.map(({ path, deletes }) => [path, deletes === true])).toEqual([...deleted]);
  });
  fc.assert(property, seeded);
});

test("an update gives the text that it was made from, in one section or in one for each hunk", () => {
  const change = fc.record({ kept: lines, removed: lines, added: lines });
  const property = fc.property(fc.array(change, { minLength: 1 }), fc.boolean(), (changes, apart) => {
    const side = (key) => textOf(changes.flatMap((part, at) => [...part.kept, `unique line ${at}`, ...part[key]]));
    const hunks = changes.flatMap(({ kept, removed, added }, at) => [
      ...(apart || at === 0 ? ["*** Update File: f"] : []),
      "@@",
      ...[...kept, `unique line ${at}`].map((text) => ` ${text}`),
      ...removed.map((text) => `-${text}`),
      ...added.map((text) => `+${text}`),
    ]);
    const [edit, ...others] = patchEdits(patch(...hunks));
    expect(others).toEqual([]);
    expect(edit.apply(side("removed"))).toBe(side("added"));
  });
  fc.assert(property, seeded);
});

test("an added file holds exactly its lines", () => {
  const property = fc.property(lines, (lines) => {
    expect(patchEdits(patch(...render({ kind: "add", path: "f", lines })))[0].apply(undefined)).toBe(textOf(lines));
  });
  fc.assert(property, seeded);
});

test.each([
  ["an anchor picks the later match", ["@@ b", "-x", "+y"], "a\nx\nb\ny\n"],
  ["so does the end of the file", ["@@", "-x", "+y", "*** End of File"], "a\nx\nb\ny\n"],
  ["lines without context go to the end", ["@@ a", "+y"], "a\nx\nb\nx\ny\n"],
  ["white space may differ", ["-  b ", "+c"], "a\nx\nc\nx\n"],
  ["lines that are not there give no text", ["@@", "-z", "+y"], undefined],
  ["nor does a line without a sign", ["@@", "a", "+y"], undefined],
])("%s", (_, body, after) => {
  expect(patchEdits(patch("*** Update File: f", ...body))[0].apply("a\nx\nb\nx\n")).toBe(after);
});

test("an indented header counts, and a patch without one is refused", () => {
  expect(pathsOf(patchEdits(patch("*** Add File: a", "+x", "  *** Delete File: b ")))).toEqual(["a", "b"]);
  expect(() => patchEdits(patch("+x"))).toThrow("names no file");
});

const added = patch("*** Add File: f", "+cd nowhere");
const heredoc = `apply_patch <<'EOF'\n${added}\nEOF`;

test.each([
  [`cd src && ${heredoc}`, ["src/f"]],
  [`cd "app/(a b)" && cd ../c; ${heredoc}`, ["app/c/f"]],
  [`(cd lib && make); echo "; cd x"; ${heredoc}`, ["f"]],
  [`cd a && ${heredoc}\ncd /b\n${heredoc}`, ["a/f", "/b/f"]],
  [`applypatch '${added}'`, ["f"]],
  [`cat <<EOF | apply_patch\n${added}\nEOF`, ["f"]],
  [`cat > notes.md <<EOF\n${added}\nEOF`, []],
  ["grep -r apply_patch src", []],
])("the shell command %j patches %j", (command, paths) => {
  expect(pathsOf(shellEdits(command))).toEqual(paths);
});

test("a patch in a folder that only the shell knows is refused", () => {
  expect(() => shellEdits(`cd "$DIR" && ${heredoc}`)).toThrow("cannot tell");
});
