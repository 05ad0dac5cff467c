import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { structuredPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readHookCall } from "../../src/agents/hooks/call.js";
import { runs } from "../support/parsers.js";
import { scratchRepo, writeFiles } from "../support/repo.js";

const editsOf = (agent, tool_name, tool_input) =>
  readHookCall(agent, { hook_event_name: "PreToolUse", session_id: "s", cwd: "/", tool_name, tool_input }).edits;
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");

test("hunks that another diff program made turn the old text into the new", () => {
  const shape = fc.constantFrom("", "  ", "@@ ", "+", "-", "*** Update File: ", "*** End Patch", "$& ", "\u2028");
  const fate = fc.constantFrom("kept", "kept", "kept", "removed", "added");
  const property = fc.property(
    fc.array(fc.tuple(shape, fate), { maxLength: 30, size: "max" }),
    fc.integer({ min: 1, max: 3 }),
    (rows, context) => {
      const without = (gone) =>
        textOf(["first", ...rows.flatMap(([shape, fate], at) => (fate === gone ? [] : `${shape}${at}`))]);
      const [before, after] = [without("added"), without("removed")];
      const { hunks } = structuredPatch("f", "f", before, after, "", "", { context });
      const command = [
        "*** Begin Patch",
        "*** Update File: f",
        ...hunks.flatMap(({ lines }) => ["@@", ...lines]),
        "*** End Patch",
      ].join("\n");
      for (const edits of [
        editsOf("codex", "apply_patch", { command }),
        editsOf("codex", "Bash", { command: `apply_patch <<'EOF'\n${command}\nEOF` }),
      ])
        expect(edits.map(({ path, apply }) => [path, apply(before)])).toEqual([["f", after]]);
    },
  );
  fc.assert(property, runs(500));
});

test("a replacement changes just the text that it names, in the file's own line endings", () => {
  const text = fc.array(fc.constantFrom("a", "\n", "$&", "$1", "\\", ".*", " ")).map((list) => list.join(""));
  const property = fc.property(text, text, text, text, fc.constantFrom("\n", "\r\n"), (head, old, fresh, tail, eol) => {
    const inFile = (middle) => `top\n${head}${middle}${tail}`.replaceAll("\n", eol);
    const [edit] = editsOf("claude", "Edit", { file_path: "f", old_string: `<${old}>`, new_string: fresh });
    expect(edit.apply(inFile(`<${old}>`))).toBe(inFile(fresh));
    expect(edit.apply(inFile(`<${old}><${old}>`))).toBeUndefined();
  });
  fc.assert(property, runs(500));
});

test("a patch in a shell command is placed where a real shell runs it, or is refused", () => {
  const repo = scratchRepo();
  const folders = ["a", "b c"];
  const below = (depth) =>
    depth === 0 ? [""] : below(depth - 1).flatMap((way) => folders.map((name) => join(way, name)));
  for (const way of below(7)) mkdirSync(join(repo.root, way), { recursive: true });
  writeFiles(repo.sandbox, { "bin/apply_patch": '#!/bin/sh\ncat >/dev/null\necho "$PWD/f" >&3\n' });
  const cwd = join(repo.root, "a/a/a/a");

  const plain = [
    "cd a",
    "cd 'b c'",
    'cd "b c"',
    "cd b\\ c",
    "cd ..",
    "cd -- a",
    "cd ./a/",
    "true",
    "echo '; cd a'",
    'echo "it\'s"',
    "echo cd a",
    "(cd a && true)",
    "{ cd a; }",
  ];
  const tricky = [
    "true # don't; cd a\ntrue",
    "(cd a && (true))",
    'echo "$(cd a; pwd)"',
    "echo `true; cd a`",
    "echo \\' ",
    "cd -P a",
    "cd \\\n a",
    "pushd a",
    "builtin cd a",
    "X=1 cd a",
    "if true; then cd a; fi",
    "if cd a; then true; fi",
    "cd a | cat",
    "true || cd a",
    "cd a || exit 1",
    "cd a 2>/dev/null",
    "cd",
    "cat <<X\ncd a\nit's\nX\ntrue",
  ];
  const steps = fc.array(fc.tuple(fc.constantFrom(...plain, ...tricky), fc.constantFrom(" && ", "; ", "\n")), {
    maxLength: 3,
  });
  const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: f\n+it's\n*** End Patch\nEOF\n";
  const property = fc.property(steps, fc.boolean(), (steps, inSubshell) => {
    const script = steps.flat().join("") + patch;
    const command = inSubshell ? `( ${script})` : script;
    const run = `exec 3>&1 >/dev/null 2>&1\n${command}\ntrue`;
    const ran = execFileSync("bash", ["--norc", "-c", run], {
      cwd,
      env: { ...repo.env, HOME: join(repo.root, "a") },
      encoding: "utf8",
    });
    let placed = [];
    try {
      placed = editsOf("codex", "Bash", { command }).map(({ path }) => resolve(cwd, path));
    } catch (error) {
      expect(error.message).toContain("cannot tell");
      return void expect(steps.some(([step]) => tricky.includes(step))).toBe(true);
    }
    expect(placed).toEqual([ran.trimEnd()]);
  });
  fc.assert(property, runs(200));
});
