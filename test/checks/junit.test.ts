import { expect, test } from "vitest";
import { hidesFailures } from "../../src/checks/hidden-failures.js";
import { lostTests, newFailures, parseReport } from "../../src/checks/junit.js";

const parse = (xml: string) => parseReport(xml, "/pool/1");
const failedIds = (xml: string) => parse(xml)?.failed.map(({ id }) => id);
const report = (passed: string[], ...failed: [id: string, message: string][]) => ({
  passed,
  failed: failed.map(([id, message]) => ({ id, message })),
});

test("reads nested suites, errors and skips, from a file with a BOM and CRLF", () => {
  const xml = [
    '\uFEFF<?xml version="1.0"?>',
    '<testsuites name="run 17"><testsuite name="outer"><testsuite name="inner">',
    '<testcase classname="Cart" name="adds &#x3C;1&gt;"/>',
    '<testcase name="007"><failure message="1 != 2"><![CDATA[at <cart>]]></failure></testcase>',
    '<testcase name="boots"><error message="no db">Error: no db</error></testcase>',
    '<testcase name="later"><skipped/></testcase>',
    '<testcase name="some day"><skipped type="todo"/><failure/></testcase>',
    "</testsuite></testsuite></testsuites>",
  ].join("\r\n");
  expect(parse(xml)).toEqual(
    report(
      ["outer > inner > Cart > adds <1>"],
      ["outer > inner > 007", "1 != 2\nat <cart>"],
      ["outer > inner > boots", "Error: no db"],
    ),
  );
});

test.each([
  "",
  "Segmentation fault",
  '<testsuite><testcase name="a"/>',
  '<testsuite><testcase name="a"/><testcase na',
  '<testsuite><testcase name="a"></testsuite>',
  '<html><testcase name="a"/></html>',
  '<testsuites><testsuite tests="0"/></testsuites>',
])("%j is no report", (xml) => {
  expect(parse(xml)).toBeUndefined();
});

test("ids do not depend on where the worktree is", () => {
  const at = (root: string) =>
    parseReport(`<testsuite><testcase file="${root}/a.js" name="reads ${root}/data"/></testsuite>`, root);
  expect(at("/pool/1")?.passed).toEqual(["a.js > reads data"]);
  expect(at("/other pool/22")).toEqual(at("/pool/1"));
});

test("a suite's own errors count, whether described or only counted", () => {
  expect(failedIds('<testsuite name="s" errors="1"><error/><testcase name="a"/></testsuite>')).toEqual(["s > (suite)"]);
  expect(
    failedIds('<testsuites errors="2"><testsuite name="s" errors="2"><testcase name="a"/></testsuite></testsuites>'),
  ).toEqual(["s > (2 unlisted)"]);
});

test("a failure on the baseline excuses one of the same id, whatever it says now", () => {
  const baseline = report(["twin"], ["twin", "old"]);
  expect(newFailures(report(["twin"], ["twin", "reworded"]), baseline)).toEqual([]);
  expect(newFailures(report([], ["twin", "new"], ["twin", "old"]), baseline)).toEqual([{ id: "twin", message: "new" }]);
});

test("tests that passed and no longer run are lost; those that fail now, or failed then, are not", () => {
  const baseline = report(["a", "b", "twin", "twin"], ["red", ""]);
  expect(lostTests(report(["twin"], ["a", ""]), baseline)).toEqual(["b", "twin"]);
});

test("failures that only the console shows are noticed", () => {
  const one = report([], ["bad", ""]);
  const node = "✖ bad (1ms)\n✖ failing tests:\n\n✖ bad (1.7ms)\n✖ later (0.2ms) # TODO\n";
  expect(hidesFailures(one, node)).toBe(false);
  expect(hidesFailures(one, `${node}✖ suite with a hook (0.6ms)\n`)).toBe(true);
  expect(hidesFailures(one, "\x1b[2m     Errors \x1b[22m \x1b[31m1 error\x1b[39m\n")).toBe(true);
});
