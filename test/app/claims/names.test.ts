import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

test("a name works in place of an id, and belongs to one open task at a time", async () => {
  const repo = scratchRepo({ "a.txt": "a\n", "b.txt": "b\n" });
  const first = await repo.claim("Fix the tax", ["-w", "a.txt", "-w", "b.txt", "--name", "Tax"], { "a.txt": "A\n" });
  expect(first.name).toBe("Tax");
  expect(await repo.ambit("claim", "More", "-w", "c", "--name", "tax")).toMatchObject({
    code: 2,
    error: { code: "name-taken" },
  });
  expect((await repo.ambit("claim", "More", "-w", "c", "--name", "t-4f7")).error.code).toBe("bad-name");
  expect((await repo.ambit("narrow", "tax", "b.txt")).task.scope).toHaveLength(1);
  expect((await repo.ambit("land", "tax")).outcome).toBe("landed");
  expect((await repo.task("tax")).id).toBe(first.id);

  const second = await repo.claim("The tax", ["-w", "c"]);
  expect(second.name).toBe("tax");
  expect((await repo.claim("The tax", ["-w", "d"])).name).toBe("tax-2");
  expect((await repo.task("tax")).id).toBe(second.id);
  expect((await repo.task(first.id.slice(2))).id).toBe(first.id);
});

test("an intent of - is read from stdin", async () => {
  const repo = scratchRepo();
  const { task } = JSON.parse(repo.sh(`printf 'Fix login\\r\\n\\r\\nIn Safari\\r\\n' | ambit claim - -w a --json`));
  expect(task).toMatchObject({ intent: "Fix login\n\nIn Safari", name: "fix-login" });
});
