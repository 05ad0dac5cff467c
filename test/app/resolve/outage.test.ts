import { expect, test } from "vitest";
import { claude } from "../../../src/agents/claude/adapter.js";
import { outageOf } from "../../../src/app/resolve/outage.js";
import { conflictRepo } from "../../support/conflict.js";

function isOutage(output: string, code: number, didWork = false, isBuiltIn = false) {
  const result = { output, code, timedOut: false, failure: code === 0 ? undefined : "failed" };
  return outageOf({ result, didWork, isBuiltIn, durationMs: 1 }) !== undefined;
}

test.each([
  ["You've hit your weekly limit, resets Monday 9am", 1, false],
  ["Usage limit reached for this account.", 0, false],
  ["Editing a.ts\nYou exceeded your current quota", 1, true],
  ["API Error: 529 Overloaded", 1, false],
  ["", 75, true],
])("a command that says %j and exits with %i has an outage", (output, code, didWork) => {
  expect(isOutage(output, code, didWork)).toBe(true);
});

test.each([
  ["FAIL quota.test.ts: the quota is exceeded", 1, false],
  ["FAIL rate limit of the login form", 1, false],
  ["FAIL: expected 'Too many requests'", 1, true],
  ['Kept the message "usage limit reached".', 0, true],
  ['AMBIT-QUESTION: Is it "usage limit reached"?', 0, false],
])("a command that says %j and exits with %i has made an attempt", (output, code, didWork) => {
  expect(isOutage(output, code, didWork)).toBe(false);
});

test("Claude Code's limit is read from its events, and not from what its model says", () => {
  const failure = (...events: object[]) => {
    const reader = claude.reader({ workspace: "/" });
    for (const event of events) reader.line(JSON.stringify(event));
    return reader.end({ code: 0, signal: null }, "").failure;
  };
  const result = { type: "result", is_error: false, result: "You've hit your weekly limit" };
  const refused = { type: "assistant", error: "rate_limit" };
  expect(failure(refused, result)).toBe("reached a usage limit: You've hit your weekly limit");
  expect(failure({ ...result, is_error: true, api_error_status: 429 })).toContain("reached a usage limit");
  expect(failure(refused, { type: "assistant" }, result)).toBeUndefined();
  expect(isOutage(result.result, 0, false, true)).toBe(false);
});

test("a resolver that fails twice, at once and in the same way, is stopped and uses no attempt", async () => {
  const { resolve, turns } = conflictRepo(Array(5).fill('echo "Kontingent leer, Anfrage $$"; exit 3'));
  expect(await resolve()).toMatchObject({ code: 13, card: { attempts: [], state: "backlog" } });
  expect(turns()).toBe(2);
});
