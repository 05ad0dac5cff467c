import { expect, test } from "vitest";
import { reduceTask } from "../../../src/model/reduce-task.js";
import { isFrozen } from "../../../src/model/stack/facts.js";

const event = (type, data = {}) => ({ seq: 1, at: 0, subject: "t-1", actor: { kind: "person" }, type, data });
const turn = event("turn.started", { process: {} });
const finished = [
  event("task.requested", { scope: [], target: "main", land: "review", agent: { argv: ["agent"], repairTurns: 2 } }),
  event("claim.granted"),
  turn,
  event("turn.ended", { code: 0 }),
];
const proposal = event("scope.checked", { proposal: { commit: "c", base: "b" }, unexcused: [] });
const queued = event("task.queued");
const returned = (kind) => [queued, event("task.returned", { kind, checks: [] })];
const checked = (found) => [event("proposal.checked", { proposal: "c", target: "main", checks: [], ...found })];
const isFrozenAfter = (...events) => isFrozen([...finished, ...events].reduce(reduceTask, undefined));

test("a task is frozen only once its work is proposed", () => {
  expect([isFrozenAfter(), isFrozenAfter(proposal)]).toEqual([false, true]);
});

test.each([
  ["is in the queue", [queued]],
  ["waits for its parent", returned("awaits-parent")],
  ["waits for a red target", returned("target-red")],
  ["passed its checks for the review", checked({ result: "pass" })],
  ["lost its lease", [event("claim.lapsed")]],
  ["is held for a concern", [event("task.held", { card: "K-1", concerns: [] })]],
])("a proposed task that %s is frozen", (_, events) => {
  expect(isFrozenAfter(proposal, ...events)).toBe(true);
});

test.each([
  ["failed a check in the queue", returned("check-failed")],
  ["conflicted in the queue", returned("conflict")],
  ["failed a check for the review", checked({ result: "fail" })],
  ["conflicted in the check for the review", checked({ result: "pass", conflicts: true })],
  ["is held for its scope", [event("task.held", { card: "K-1" })]],
  ["has a message to hear", [event("message.sent", { id: "m-1", text: "More" })]],
  ["was handed an intent", [event("intent.handed-over", { id: "h-1" })]],
  ["was resumed", [event("task.resumed")]],
  ["is at work again", [turn]],
  ["was proposed by an agent that still runs", [turn, proposal]],
  ["was queued by an agent that still runs", [turn, proposal, queued]],
  ["has lost a parent", [event("parent.released", { task: "t-0", intent: "Gone", inherited: [] })]],
  ["was released", [event("task.released")]],
])("a proposed task that %s is not frozen", (_, events) => {
  expect(isFrozenAfter(proposal, ...events)).toBe(false);
});
