// A Mac's disk cannot be made here. These tests give git the settings that it has on one.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const [composed, decomposed] = ["caf\u00e9", "cafe\u0301"];

function macRepo(files = { "src/cart.ts": "" }) {
  const repo = scratchRepo(files);
  repo.sh("git config core.ignorecase true; git config core.precomposeunicode true");
  return repo;
}

test("names that differ only in case or Unicode form are one file for claims, and one name for tasks", async () => {
  const repo = macRepo();
  const { id } = await repo.claim("One", ["-w", "src/cart.ts", "-w", `${composed}.md`, "--name", composed]);
  for (const path of ["SRC/Cart.ts", `${decomposed}.md`, `${decomposed.toUpperCase()}.MD`])
    expect(await repo.ambit("claim", "Two", "-w", path)).toMatchObject({ code: 10 });
  expect(await repo.task(decomposed.toUpperCase())).toMatchObject({ id });
});

test("the guard and the exit check take a claimed file in any spelling, also through a link, and no other", async () => {
  const repo = macRepo();
  symlinkSync(repo.sandbox, join(repo.sandbox, "link"));
  const ask = (name) => {
    const tool_input = { file_path: `$through/${name}`, content: "" };
    const call = { hook_event_name: "PreToolUse", session_id: "s", cwd: "$through", tool_name: "Write", tool_input };
    return `ambit hook claude > "$CUES/${name.length}" <<END\n${JSON.stringify(call)}\nEND`;
  };
  const [own, other] = [`${decomposed.toUpperCase()}.md`, "x.md"];
  const script = `through=${repo.sandbox}/link\${PWD#${repo.sandbox}}\n${ask(own)}\n${ask(other)}\necho 1 > ${own}`;
  expect(await repo.run("One", ["-w", `${composed}.md`], script).done).toMatchObject({ outcome: "landed" });
  expect([own, other].map((name) => repo.read(String(name.length), repo.cues).includes("deny"))).toEqual([false, true]);
});

test("a target that is typed in another Unicode form is the same branch", async () => {
  const repo = macRepo();
  repo.git("branch", composed);
  await repo.claim("One", ["-w", "src", "--target", composed]);
  expect(await repo.ambit("claim", "Two", "-w", "src", "--target", decomposed)).toMatchObject({ code: 10 });
});

test("an agent cannot make a branch that would hide the target, by differing from it only in case", async () => {
  const repo = macRepo();
  repo.git("pack-refs", "--all");
  const script = "git branch Main || :; git branch Mine; echo 1 > src/cart.ts";
  expect(await repo.run("One", ["-w", "src"], script).done).toMatchObject({ outcome: "landed" });
  expect(repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n")).not.toContain("Main");
});
