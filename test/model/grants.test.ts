import { expect, test } from "vitest";
import { collisions, freePart, writersOfReads } from "../../src/model/grants.js";
import { describeRegion } from "../../src/scope/describe.js";
import { exact, scopeOf } from "../scope/support.js";

const claim = (id, input, state = "live", ticket = 1) => ({ id, scope: scopeOf(input), claim: state, ticket });
const inTheWay = (input, claims, standing = { kind: "in-line" }, id = undefined) =>
  collisions({ id, scope: scopeOf(input), standing }, claims, exact).map(({ task }) => task.id);

test.each([
  ["read", "read", true],
  ["read", "share", true],
  ["read", "write", false],
  ["share", "read", true],
  ["share", "share", true],
  ["share", "write", false],
  ["write", "read", true],
  ["write", "share", false],
  ["write", "write", false],
])("%s held and %s wanted: granted is %s", (held, wanted, granted) => {
  const claims = [claim("holder", { [held]: ["src"] })];
  expect(inTheWay({ [wanted]: ["src/a.ts"] }, claims)).toEqual(granted ? [] : ["holder"]);
  expect(inTheWay({ [wanted]: ["docs"] }, claims)).toEqual([]);
  const told = writersOfReads(scopeOf({ [wanted]: ["src/a.ts"] }), claims, exact);
  expect(told).toHaveLength(wanted === "read" && held !== "read" ? 1 : 0);
});

const src = { write: ["src"] };
const line = [
  claim("second", src, "waiting", 7),
  claim("first", src, "waiting", 5),
  claim("lapsed", src, "lapsed", 1),
  claim("reader", { read: ["src"] }, "live", 9),
];

test("a new request yields to holders and then to waiters in order, and a waiter only to those ahead", () => {
  expect(inTheWay(src, line)).toEqual(["reader", "first", "second"]);
  expect(inTheWay(src, line, { kind: "in-line", ticket: 7 }, "second")).toEqual(["reader", "first"]);
  expect(inTheWay(src, line, { kind: "in-line", ticket: 5 }, "first")).toEqual(["reader"]);
});

test("widening yields only to other live claims, and a re-take only to writers", () => {
  expect(inTheWay(src, line, { kind: "holder" })).toEqual(["reader"]);
  expect(inTheWay(src, line, { kind: "holder" }, "reader")).toEqual([]);
  expect(inTheWay(src, [...line, claim("sharer", { share: ["src"] })], { kind: "retake" })).toEqual(["sharer"]);
});

test("the free part of a request leaves out what holders and waiters have, and can be granted", () => {
  const claims = [claim("holder", { write: ["src/a.ts", "lib"] }), claim("waiter", { write: ["src/b"] }, "waiting")];
  const request = { scope: scopeOf({ write: ["src", "lib/x.ts"], read: ["lib"] }), standing: { kind: "in-line" } };
  const scope = freePart(request, claims, exact);
  expect(scope.map(describeRegion)).toEqual(["src except src/a.ts, src/b", "lib"]);
  expect(collisions({ ...request, scope }, claims, exact)).toEqual([]);
});
