import { expect, test } from "vitest";
import { stackKey } from "../../../src/model/stack/family.js";
import { canStart, Line, maxPasses } from "../../../src/model/stack/line.js";
import { exact, scopeOf } from "../../scope/support.js";

const task = (id, write, more) => ({
  ...{ id, scope: scopeOf({ write }), target: "main", land: "auto", handOvers: [], ticket: 0, createdAt: 0 },
  ...more,
});
const working = (id, write) => task(id, write, { phase: "working", claim: "live" });
const frozen = (id, write, more) =>
  task(id, write, { phase: "proposed", claim: "live", proposal: { commit: "first" }, ...more });
const waiter = (id, write, ticket, more) =>
  task(id, write, { phase: "waiting", claim: "waiting", ticket, stack: {}, ...more });

/** The place of the last task. */
function placeAmong(...open) {
  const place = new Line(open, exact).placeOf(open.at(-1));
  const ids = (tasks) => tasks.map(({ id }) => id);
  const waitsFor = ids([...place.blockers.map((blocker) => blocker.task), ...place.unfrozen]);
  return canStart(place) ? { lenders: ids(place.lenders), passes: ids(place.passed) } : { waitsFor };
}

test("a stacked request borrows from frozen tasks, also after a lapse, and waits for one that is at work", () => {
  const holders = [frozen("a", ["a"]), frozen("b", ["b"], { claim: "lapsed" }), frozen("far", ["z"])];
  const request = waiter("new", ["a", "b", "c"], 1);
  expect(placeAmong(...holders, request)).toEqual({ lenders: ["a", "b"], passes: [] });
  expect(placeAmong(...holders, working("c", ["c"]), request)).toEqual({ waitsFor: ["c"] });
});

test("a plain request waits for a frozen task, and passes no waiter", () => {
  const plain = waiter("plain", ["b"], 2, { stack: undefined });
  expect(placeAmong(frozen("b", ["b"]), plain)).toEqual({ waitsFor: ["b"] });
  expect(placeAmong(working("a", ["a"]), waiter("early", ["a", "b"], 1), plain)).toEqual({ waitsFor: ["early"] });
});

test("a stacked request passes an earlier waiter only while that one cannot start", () => {
  const line = [waiter("early", ["a", "b"], 1), waiter("late", ["b"], 2)];
  expect(placeAmong(working("a", ["a"]), ...line)).toEqual({ lenders: [], passes: ["early"] });
  expect(placeAmong(frozen("a", ["a"]), ...line)).toEqual({ waitsFor: ["early"] });
});

test("a plain waiter behind a frozen task is passed, since it cannot start", () => {
  const plain = waiter("plain", ["a"], 1, { stack: undefined });
  expect(placeAmong(frozen("a", ["a"]), plain, waiter("late", ["a"], 2))).toEqual({
    lenders: ["a"],
    passes: ["plain"],
  });
});

test("a waiter that was passed often enough keeps later requests off its paths, and off no others", () => {
  const after = (passes, write) =>
    placeAmong(working("a", ["a"]), waiter("early", ["a", "b"], 1, { passes }), waiter("late", write, 2));
  expect(after(maxPasses - 1, ["b"])).toEqual({ lenders: [], passes: ["early"] });
  expect(after(maxPasses, ["b"])).toEqual({ waitsFor: ["early"] });
  expect(after(maxPasses, ["c"])).toEqual({ lenders: [], passes: [] });
});

test("a request waits for a task of --after that is at work again, though they share no path", () => {
  const request = waiter("new", ["b"], 1, { stacksOn: ["a"] });
  expect(placeAmong(frozen("a", ["a"]), request)).toEqual({ lenders: ["a"], passes: [] });
  expect(placeAmong(working("a", ["a"]), request)).toEqual({ waitsFor: ["a"] });
});

test("a request that could not be stacked is passed, and tries again when a proposal changes", () => {
  const holder = frozen("a", ["a"]);
  const stackWait = { kind: "conflict", tasks: ["a"], key: stackKey([holder], [holder]) };
  const refused = waiter("refused", ["a", "b"], 1, { stackWait });
  expect(placeAmong(holder, refused)).toEqual({ waitsFor: [] });
  expect(placeAmong(holder, refused, waiter("late", ["b"], 2))).toEqual({ lenders: [], passes: ["refused"] });
  expect(placeAmong({ ...holder, proposal: { commit: "second" } }, refused)).toEqual({ lenders: ["a"], passes: [] });
});
