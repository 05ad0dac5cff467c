import { expect, test } from "vitest";
import { nextStep } from "../../../src/model/phases.js";
import { reduceTask } from "../../../src/model/reduce-task.js";
import { usageSince, waitsToBeHeard } from "../../../src/model/task-parts/conversation.js";

const event = (type, data = {}) => ({ seq: 1, at: 0, subject: "t-1", type, data });
const after = (...events) =>
  [
    event("task.requested", { scope: [], land: "auto", agent: { argv: ["agent"], repairTurns: 2 } }),
    event("claim.granted"),
    event("workspace.assigned", { path: "/w", base: "b" }),
    ...events,
  ].reduce(reduceTask, undefined);

const sent = event("message.sent", { id: "m-1", text: "Hello" });
const heard = event("message.heard", { ids: ["m-1"] });
const started = event("turn.started", { process: {} });
const startedWithIt = event("turn.started", { process: {}, messages: ["m-1"] });
const finished = event("turn.ended", { code: 0 });
const killed = event("turn.ended", { failure: "lost its supervisor" });
const frozen = event("scope.checked", { proposal: { base: "b" }, unexcused: [] });

test.each([
  ["was in the prompt of a turn that finished", [sent, startedWithIt, finished], "propose", false],
  ["was heard by a turn that finished", [started, sent, heard, finished], "propose", false],
  ["came after the prompt was written", [sent, started, finished], "turn", true],
  ["came after the work was frozen", [started, finished, frozen, sent], "turn", true],
  ["was heard by a turn that was killed", [started, sent, heard, killed, event("task.resumed")], "turn", true],
  ["was in a prompt for a conversation that is gone", [sent, startedWithIt, event("conversation.lost")], "turn", true],
])("a message that %s", (_, events, step, isKept) => {
  const task = after(...events);
  expect([nextStep(task), waitsToBeHeard(task)]).toEqual([step, isKept]);
});

test("a person may land the work of a failed turn, and the message stays", () => {
  const task = after(started, sent, killed, frozen);
  expect([waitsToBeHeard(task), task.messages]).toEqual([false, [sent.data]]);
});

test("a pause makes the turn due again, and costs no repair turn", () => {
  const task = after(started, killed, event("task.paused", { until: 5 }));
  expect([nextStep(task), task.repairs]).toEqual(["turn", 0]);
});

test("a turn's usage is what the conversation's total has grown by, unless the CLI has lost count", () => {
  const usage = (n) => ({ inputTokens: n, cachedTokens: n, outputTokens: n, costUsd: n });
  expect([usageSince(usage(2), usage(5)), usageSince(usage(5), usage(2))]).toEqual([usage(3), usage(2)]);
});
