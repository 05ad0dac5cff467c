import { expect, test } from "vitest";
import { conflictRepo, keepBoth } from "../../support/conflict.js";
import { commandOf, scratchRepo } from "../../support/repo.js";

const refused = { code: 2, error: { code: "head_moved" } };

test("a review lands only in the version that the person has read", async () => {
  const repo = scratchRepo();
  const { id, workspace } = await repo.claim("Edit", ["-w", "a.txt", "--land", "review"], { "a.txt": "read\n" });
  const first = await repo.ambit("propose", id);
  await repo.ambit("diff", id);
  repo.write({ "a.txt": "read\nunread\n" }, workspace);
  await repo.ambit("propose", id);

  expect(await repo.paste(commandOf(first.options, "land")).done).toMatchObject(refused);
  // A glance at the task is not a reading of its new diff.
  expect((await repo.ambit("show", id)).notes.join()).toContain("has changed since you read it");
  expect(await repo.ambit("land", id)).toMatchObject(refused);
  expect(repo.git("ls-files")).toBe("README.md");

  expect((await repo.ambit("diff", id)).diff).toContain("+unread");
  expect((await repo.ambit("land", id)).outcome).toBe("landed");
});

test("a violation is allowed or trimmed only as it was shown, and a caller that never looked is not asked", async () => {
  const repo = scratchRepo();
  const { id, workspace } = await repo.claim("Edit", ["-w", "a.txt"], { "a.txt": "a\n", "b.txt": "read\n" });
  const first = await repo.ambit("propose", id);
  await repo.ambit("cards", "show", first.card.id);
  repo.write({ "b.txt": "unread\n" }, workspace);
  await repo.ambit("propose", id);

  expect(await repo.ambit("allow", id)).toMatchObject(refused);
  expect(await repo.ambit("trim", id)).toMatchObject(refused);
  const script = { env: { USER: "script" } };
  expect(await repo.paste(commandOf(first.options, "allow"), script).done).toMatchObject(refused);
  expect((await repo.start(["allow", id], script).done).outcome).toBe("landed");
});

test("an unchecked merge is accepted only if it is the one that was shown", async () => {
  const { repo, resolve } = conflictRepo([keepBoth, keepBoth], { checks: "" });
  const { card } = await resolve();
  await repo.ambit("cards", "show", card.id);
  await repo.ambit("cards", "retry", card.id, "Once more");
  // Within one second, the same person would make the very same commit again.
  repo.git("config", "user.name", "Another");
  const second = (await resolve()).card;
  expect(second.version).not.toBe(card.version);

  expect(await repo.ambit("cards", "accept", card.id)).toMatchObject(refused);
  expect(await repo.paste(commandOf(card.actions, "accept")).done).toMatchObject(refused);
  expect((await repo.paste(commandOf(second.actions, "accept")).done).code).toBe(0);
  expect(repo.tip("feature")).toBe(second.version);
});
