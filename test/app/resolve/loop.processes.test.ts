import { expect, test } from "vitest";
import { conflictRepo, endings, keepBoth } from "../../support/conflict.js";
import { until } from "../../support/repo.js";

test("two workers never share a card, and a stalled one's card is taken over with its result void", async () => {
  const { repo, resolve, turns } = conflictRepo([
    "exit 75",
    `${keepBoth}; touch "$CUES/working"; await-cue never`,
    keepBoth,
  ]);
  await resolve();
  const first = repo.start(["worker"]);
  await repo.awaitCue("working");
  expect((await repo.ambit("worker", "--once")).results).toEqual([]);
  expect(await repo.ambit("cards")).toMatchObject({ workers: 1, cards: [{ state: "working" }] });
  first.child.kill("SIGSTOP");
  const [result] = await until(async () => (await repo.ambit("worker", "--once")).results.map((one) => [one])[0]);
  first.child.kill("SIGCONT");
  first.child.kill("SIGINT");
  await first.done;
  expect([endings(result), turns(), repo.tip("feature")]).toEqual([
    ["agent failed (its worker died)", "passed"],
    3,
    result.commit,
  ]);
});
