import { expect, test } from "vitest";
import { readComment } from "../../src/app/cards/pull-comment.js";
import { reduceTask } from "../../src/model/reduce-task.js";
import { eventVersion, upgradeEvent, upgradeRecord } from "../../src/model/upgrade.js";

const version1 = (type, data) => ({
  seq: 1,
  at: 0,
  actor: { kind: "person", name: "u" },
  subject: "K-abcdef",
  type,
  version: 1,
  data,
});

test.each([
  ["resolved", "resolved"],
  ["the two sides merge without a conflict", "merges-cleanly"],
  ["by a person", "by-person"],
  ["its task was stopped", "other"],
  ["constructor", "other"],
])("a card that was closed with only the words %j has the reason %s", (answer, reason) => {
  expect(upgradeEvent(version1("card.closed", { answer }))).toMatchObject({
    version: eventVersion("card.closed"),
    data: { answer, reason },
  });
  expect(upgradeRecord("cards", { id: "K-abcdef", answer })).toEqual({ id: "K-abcdef", answer, closeReason: reason });
  const state = { card: "K-abcdef", round: 1, attempts: [], closed: { answer } };
  const comment = `<!-- ambit-card ${Buffer.from(JSON.stringify(state)).toString("base64")} -->`;
  expect(readComment(comment)?.closed).toEqual({ answer, reason });
});

test("a stored reason is kept, whatever its words say", () => {
  const event = { ...version1("card.closed", { answer: "resolved", reason: "other" }), version: 2 };
  expect(upgradeEvent(event)).toEqual(event);
  expect(upgradeRecord("cards", { answer: "resolved", closeReason: "other" }).closeReason).toBe("other");
});

test("a conflict that was stored with only its prompt gets its intents from there", () => {
  const prompt = [
    "This task's work conflicts with what has reached main since it began.\n",
    "Current, this task:\n- Fix the tax\n\nin two lines",
    "Incoming, already on main:\n- One (task t-aaaaaa)\n- Two (commit 1234abcd by U)\n",
    "Conflicts:\n- a.txt: text",
  ].join("\n");
  const intents = {
    current: ["Fix the tax\n\nin two lines"],
    incoming: ["One (task t-aaaaaa)", "Two (commit 1234abcd by U)"],
  };
  expect(upgradeEvent(version1("reconciliation.prepared", { prompt })).data).toEqual({ prompt, intents });
  expect(upgradeRecord("tasks", { reconciliation: { prompt } })).toEqual({ reconciliation: { prompt, intents } });
});

test("a held task that an earlier release stopped replays, and reads, as no longer held", () => {
  const stopped = [
    ["task.requested", { scope: [], land: "auto" }],
    ["claim.granted", {}],
    ["scope.checked", { proposal: { base: "b" }, unexcused: [] }],
    ["task.queued", {}],
    ["task.returned", { kind: "target-red", checks: [], tip: "b" }],
    ["task.held", { card: "K-abcdef", question: "Why?" }],
    ["task.returned", { kind: "withdrawn" }],
  ].reduce((task, [type, data]) => reduceTask(task, version1(type, data)), undefined);
  expect(stopped.phase).toBe("proposed");
  expect(upgradeRecord("tasks", { ...stopped, heldBy: "K-abcdef", question: "Why?" })).toEqual(stopped);
  expect(reduceTask(stopped, version1("task.queued", {})).phase).toBe("landing");
});
