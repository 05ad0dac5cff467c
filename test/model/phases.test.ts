import { expect, test } from "vitest";
import { nextStep } from "../../src/model/phases.js";
import { reduceTask } from "../../src/model/reduce-task.js";

const event = (type, data = {}) => ({ seq: 1, at: 0, subject: "t-1", type, data });
const after = (request, events) =>
  [event("task.requested", { scope: [], land: "auto", ...request }), ...events].reduce(reduceTask, undefined);

const agent = { argv: ["agent"] };
const life = [
  event("claim.granted"),
  event("workspace.assigned", { path: "/w", base: "b" }),
  event("turn.started", { process: {} }),
  event("turn.ended", { code: 0 }),
  event("scope.checked", { proposal: { base: "b" }, unexcused: [] }),
  event("task.queued"),
  event("task.landed"),
];
const [prepared, running, finished, proposed, queued] = [2, 3, 4, 5, 6].map((length) => life.slice(0, length));
const failed = [...running, event("turn.ended", { code: 1, failure: "failed" })];
const handedOver = event("intent.handed-over", { id: "h-1" });

test.each([
  ["requested", [], "waiting", "wait"],
  ["granted", life.slice(0, 1), "working", "prepare"],
  ["given a workspace", prepared, "working", "turn"],
  ["done with its turn", finished, "working", "propose"],
  ["proposed", proposed, "proposed", "queue"],
  ["queued", queued, "landing", "await-verdict"],
  ["landed", life, "landed", "report"],
  ["escalated", [event("task.held", { card: "K-1" })], "held", "report"],
  ["stopped while waiting", [event("task.stopped")], "waiting", "report"],
  ["stopped after its turn", [...finished, event("task.stopped")], "working", "report"],
  ["released", [...finished, event("task.released")], "released", "report"],
  ["failed", failed, "working", "report"],
  ["resumed", [...failed, event("task.resumed")], "working", "turn"],
  ["held", [...proposed, event("task.held", { card: "K-1" })], "held", "report"],
  ["handed an intent in its turn", [...finished, handedOver], "working", "turn"],
  ["handed an intent once proposed", [...proposed, handedOver], "proposed", "turn"],
  ["given that intent", [...finished, handedOver, event("intent.given", { ids: ["h-1"] })], "working", "propose"],
  [
    "failed by a check",
    [...queued, event("task.returned", { kind: "check-failed", checks: [] })],
    "proposed",
    "report",
  ],
  ["in conflict", [...queued, event("task.returned", { kind: "conflict" })], "reconciling", "resolve"],
])("a task that is %s has the right phase and next step", (_, events, phase, step) => {
  const task = after({ agent }, events);
  expect([task.phase, nextStep(task)]).toEqual([phase, step]);
});

test("the driver leaves a task whose agent the user starts to a person", () => {
  expect(nextStep(after({}, prepared))).toBe("report");
});

test("no agent starts for a task that was never granted", () => {
  expect(() => after({ agent }, [event("turn.started")])).toThrow("never granted");
});

test.each([
  ["is queued before it is proposed", [...prepared, event("task.queued")]],
  ["lands without the queue", [...proposed, event("task.landed")]],
  ["is queued while held", [...proposed, event("task.held", { card: "K-1" }), event("task.queued")]],
  ["is granted once released", [event("task.released"), event("claim.granted")]],
])("no task %s", (_, events) => {
  expect(() => after({ agent }, events)).toThrow("would take t-1 from");
});
