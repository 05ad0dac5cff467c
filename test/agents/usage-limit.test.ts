import { expect, test, vi } from "vitest";
import { resetTimeIn } from "../../src/agents/usage-limit.js";

// A Saturday, on the day before Europe's clocks go forward.
const now = Date.parse("2027-03-27T12:00:30Z");

test.each([
  ["You've hit your 5-hour limit · resets 3:55pm (UTC)", "2027-03-27T15:55:00Z"],
  ["You've hit your limit · resets 12am (America/New_York)", "2027-03-28T04:00:00Z"],
  ["resets 9am (Europe/Berlin)", "2027-03-28T07:00:00Z"],
  ["resets 9am (No/Where)", "2027-03-28T09:00:00Z"],
  ["You've hit your weekly limit, resets Monday 9am", "2027-03-29T09:00:00Z"],
  ["resets Apr 2, 10pm (Asia/Kolkata)", "2027-04-02T16:30:00Z"],
  ["or try again at Apr 1st, 2027 9:05 AM.", "2027-04-01T09:05:00Z"],
  ["or try again at 12:00 PM.", "2027-03-27T12:00:00Z"],
  ["Your limit will reset at 14:30 UTC", "2027-03-27T14:30:00Z"],
  ["Your quota will reset after 2h3m5s.", "2027-03-27T14:03:35Z"],
  ["Please retry in 1.5s.", "2027-03-27T12:00:31.500Z"],
  ["Try again in 1 day, 2 hours and 5 minutes", "2027-03-28T14:05:30Z"],
  ["Claude AI usage limit reached|1806163200", "2027-03-27T16:00:00Z"],
  ["Usage limit reached. Resets at 2027-03-27T18:00:00+02:00", "2027-03-27T16:00:00Z"],
])("the reset time in %j is read", (text, expected) => {
  vi.stubEnv("TZ", "UTC");
  expect(resetTimeIn(text, now)).toBe(Date.parse(expected));
});

test("a clock time without a zone is in the agent's", () => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  expect(resetTimeIn("try again at 11:00 PM.", now)).toBe(Date.parse("2027-03-27T14:00:00Z"));
});

test.each(["Usage limit reached.", "Try again later", "retry in 400 days", "resets Feb 30, 9am", "retry 3 times"])(
  "%j has no reset time",
  (text) => expect(resetTimeIn(text, now)).toBeUndefined(),
);
