import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRoot, unprivilegedRepo } from "../support/unprivileged.js";

test("folders that a check leaves read-only or unreadable decide no later verdict, and gc removes them", () => {
  const check = "touch src/probe; mkdir -p tmp/a tmp/b; touch tmp/a/f tmp/b/f; chmod 555 tmp/a src .; chmod 0 tmp/b";
  const files = { ".gitignore": "tmp/\n", "src/a": "1\n", "ambit.toml": `[checks]\ntest = "set -e; ${check}"\n` };
  const repo = unprivilegedRepo(files);
  for (const path of ["one", "two", "src/a"])
    expect(repo.run([path], `echo new > ${path}`)).toMatchObject({ code: 0, checks: [{ status: "passed" }] });
  expect(repo.ambit("gc")).toMatchObject({ code: 0, kept: [] });
  expect(repo.sh('find "$AMBIT_HOME" -name tmp')).toBe("");
});

test("what an agent makes unreadable still lands, and its workspace serves the next task", () => {
  const repo = unprivilegedRepo({ "old/f": "1\n" });
  const script = "mkdir new; echo 1 > new/f; echo 2 > old/f; echo 3 > file; chmod 0 new old file";
  expect(repo.run(["new", "old", "file"], script).outcome).toBe("landed");
  expect(repo.sh("cat new/f old/f file")).toBe("1\n2\n3");
  expect(repo.run(["new"], "echo 4 > new/g; chmod 555 new").outcome).toBe("landed");
  expect(repo.run(["new"], "echo 5 > new/h").outcome).toBe("landed");
});

test.runIf(isRoot)("a worktree with another user's files is replaced, and named until it can be removed", () => {
  const repo = unprivilegedRepo({ ".gitignore": "tmp/\n", "ambit.toml": '[checks]\ntest = "true"\n' });
  repo.run(["one"], "touch one");
  const [project] = readdirSync(join(repo.sandbox, "ambit"));
  const folder = join(repo.sandbox, "ambit", project);
  const foreign = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith("check-")),
    "tmp",
  );
  mkdirSync(foreign);
  writeFileSync(join(foreign, "f"), "");

  const second = repo.run(["two"], "touch two");
  expect(second.outcome).toBe("landed");
  expect(second.notes.join()).toContain("files that you may not delete");
  expect(repo.ambit("gc")).toMatchObject({ code: 0, kept: [{ why: "it has files that you may not delete" }] });
});
