import { expect, test } from "vitest";
import { explainReviewCheck } from "../../../src/model/describe/review.js";
import { describeState } from "../../../src/model/describe/task.js";
import { nextStep } from "../../../src/model/phases.js";
import { reduceTask } from "../../../src/model/reduce-task.js";
import { reviewCheckOf } from "../../../src/model/task-parts/review-check.js";

const event = (type, data = {}) => ({ seq: 1, at: 0, subject: "t-1", type, data });
const propose = (commit) => event("scope.checked", { proposal: { commit, base: "b" }, unexcused: [] });
const turn = [event("turn.started", { process: {} }), event("turn.ended", { code: 0 })];
const after = (events, repairTurns = 0) =>
  [
    event("task.requested", { scope: [], land: "review", target: "main", agent: { argv: ["a"], repairTurns } }),
    event("claim.granted"),
    event("workspace.assigned", { path: "/w", base: "b" }),
    ...turn,
    propose("one"),
    ...events,
  ].reduce(reduceTask, undefined);

const found = (result, status, more = {}) => ({
  ...{ proposal: "one", target: "main", tip: "0123456789", result },
  checks: status ? [{ name: "test", status }] : [],
  ...more,
});
const passed = event("proposal.checked", found("pass", "passed"));
const failed = event("proposal.checked", found("fail", "failed"));

test.each([
  ["has no result", [], 1, "check-review"],
  ["has passed", [passed], 1, "report"],
  ["has failed, with a repair turn left", [failed], 1, "repair"],
  ["has failed, with none", [failed], 0, "report"],
  ["has failed after its last repair", [event("repair.started"), ...turn, propose("one"), failed], 1, "report"],
  ["fails where the target does", [event("proposal.checked", found("target-red", "failed"))], 1, "report"],
  ["could not be checked", [event("proposal.checked", found("not-run"))], 1, "report"],
  ["was stopped", [event("task.stopped")], 1, "report"],
  ["was landed meanwhile", [event("task.queued")], 1, "await-verdict"],
])("a review that %s has the right next step", (_, events, repairTurns, step) => {
  expect(nextStep(after(events, repairTurns))).toBe(step);
});

test.each([
  ["another proposal", [propose("two")]],
  ["another turn", [...turn, propose("one")]],
  [
    "a failure in the queue",
    [event("task.queued"), event("task.returned", { kind: "check-failed", checks: [] }), propose("one")],
  ],
])("a pass is not shown after %s", (_, events) => {
  expect(reviewCheckOf(after([passed]))).toMatchObject({ result: "pass" });
  expect(describeState(after([passed, ...events]))).toBe("waiting for review; not checked yet");
});

test("a pass is not shown for another target", () => {
  expect(reviewCheckOf({ ...after([passed]), target: "release" })).toBeUndefined();
});

test.each([
  [found("pass", "passed"), false, "Merged with main (01234567), it passed test."],
  [found("fail", "timed-out"), true, "Merged with main (01234567), it fails test. main has moved since."],
  [
    found("pass", "passed", { conflicts: true }),
    false,
    "It conflicts with main (01234567). By itself, it passed test.",
  ],
  [found("pass", "skipped"), false, "It was not checked: no check finished successfully."],
])("a reviewer is told what was checked: %#", (check, hasMoved, text) => {
  expect(explainReviewCheck(check, hasMoved)).toBe(text);
});
