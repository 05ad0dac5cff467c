import { expect, test } from "vitest";
import { stillRefused } from "../../../src/model/concerns.js";
import { commandOf, scratchRepo } from "../../support/repo.js";

/** Puts a stand-in for the built-in agent first on the PATH. It runs `script`, and reports success whatever happens. */
function withBuiltIn(repo, script) {
  const result = JSON.stringify({ type: "result", subtype: "success", is_error: false, result: "I could not finish" });
  repo.write({ "bin/claude": `#!/bin/sh\n(${script}) >/dev/null 2>&1\necho '${result}'\n` }, repo.sandbox);
}

test("a built-in agent's work waits for a person after a refused widening, and a command's lands with a note", async () => {
  const repo = scratchRepo();
  await repo.claim("Hold b", ["-w", "b.txt"]);
  const before = repo.tip();

  withBuiltIn(repo, "echo half > a.txt; ambit widen -w b.txt --why needed; ambit land");
  const held = await repo.ambit("run", "Both", "-w", "a.txt", "--agent", "claude");
  expect(held).toMatchObject({ code: 24, card: { kind: "concern" }, task: { refused: [{ pattern: "b.txt" }] } });
  expect(held.message).toContain("was refused b.txt");
  expect(held.task.state).toContain("was refused b.txt");
  expect(repo.tip()).toBe(before);

  const landed = await repo.paste(commandOf(held.options, "land")).done;
  expect(landed.outcome).toBe("landed");
  expect(landed.notes.join()).toContain("was refused b.txt");

  const plain = await repo.run("Other", ["-w", "c.txt"], "echo c > c.txt; ambit widen -w b.txt --why x || true").done;
  expect(plain.outcome).toBe("landed");
  expect(plain.notes.join()).toContain("was refused b.txt");
});

test("a refusal is forgotten as far as the paths are granted later", () => {
  const entry = (pattern, mode, kind = "literal") => ({ pattern, mode, kind });
  const refused = [entry("src/a.ts", "write"), entry("docs/b.md", "write"), entry("c.txt", "read")];
  expect(stillRefused(refused, [entry("src", "write", "tree"), entry("c.txt", "share")])).toEqual([refused[1]]);
  expect(stillRefused(refused, [entry("src/a.ts", "read")])).toEqual(refused);
});
