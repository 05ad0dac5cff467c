import { describe, expect, test } from "vitest";
import { bareConflicts, minutesOf, oneAgentMinutes, unclaimedMinutes } from "../../bench/workday/model.js";
import { type Edit, type MergeText, neededEdits } from "../../bench/workday/needs.js";
import { ownMinutes } from "../../bench/workday/own-time.js";
import type { TaskTimes, Timeline } from "../../bench/workday/timeline.js";
import { waitingOf } from "../../bench/workday/waiting.js";

const planned = (minutes: number, needs: number[] = []) => ({ minutes, needs, collidesWith: needs });

describe("the workday with no claims", () => {
  test("one agent pays for only one check and one review", () => {
    expect(oneAgentMinutes([planned(8), planned(10)], 15)).toBe(36);
  });

  test("the eleventh task waits for a job, and tasks that end during a check share the next", () => {
    const eleven = Array.from({ length: 11 }, () => planned(8));
    expect(unclaimedMinutes(eleven, 0, false)).toBe(19);
    expect(unclaimedMinutes([planned(8), planned(9), planned(10)], 15, false)).toBe(29);
  });

  test("a patch waits for the one that it needs only if the order is kept", () => {
    const tasks = [planned(8), planned(4, [0])];
    expect([unclaimedMinutes(tasks, 0, false), unclaimedMinutes(tasks, 0, true)]).toEqual([11, 15]);
  });

  test("colliding tasks conflict unless the first has landed when the second starts", () => {
    const tasks = [planned(1), ...Array.from({ length: 9 }, () => planned(30)), planned(8), planned(8, [0])];
    expect([bareConflicts(tasks, 0), bareConflicts(tasks, 15)]).toEqual([0, 1]);
  });

  test("the median length is eight minutes, and the same commit always has the same", () => {
    expect(minutesOf("8000000040000000")).toBeCloseTo(8);
    expect(minutesOf("8000000000000000")).toBeCloseTo(14.41);
  });
});

describe("the patches that a patch needs", () => {
  /** Each character stands for a part of a file that merges by itself. */
  const merge: MergeText = (current, base, other) => {
    const parts = [...base].map((old, at) => (current[at] === old ? other[at] : other[at] === old ? current[at] : "!"));
    return parts.includes("!") ? undefined : parts.join("");
  };
  function needsOfLast(versions: (string | undefined)[], more: Partial<Parameters<typeof neededEdits>[2]> = {}) {
    const edits = versions.slice(1).map((after, task): Edit => ({ task, before: versions[task], after }));
    const tools = { merge, needsOf: () => [], staysInScope: async () => true, ...more };
    return neededEdits(edits.at(-1) as Edit, edits.slice(0, -1), tools);
  }

  test("it needs the edit of the same part and the one that made the file, and no other", async () => {
    expect(await needsOfLast([undefined, "aa", "ba", "bb", "cb"])).toEqual([
      { task: 1, collides: true },
      { task: 0, collides: true },
    ]);
  });

  test("what a needed edit needs is not listed again", async () => {
    const needs = await needsOfLast(["a", "b", "c", "d"], { needsOf: (task) => (task === 1 ? [0] : []) });
    expect(needs).toEqual([{ task: 1, collides: true }]);
  });

  test("an edit without which it would leave its scope is needed, but does not collide", async () => {
    const needs = await needsOfLast(["aa", "ba", "bb"], { staysInScope: async () => false });
    expect(needs).toEqual([{ task: 0, collides: false }]);
  });
});

describe("reading a day", () => {
  /** Ambit takes one minute to start the turn. */
  function task(granted: number, minutes: number, landed: number, overlaps: [number, string][] = []): TaskTimes {
    const proposed = granted + 1 + minutes;
    const turns = [{ start: granted + 1, end: proposed }];
    return { minutes, needs: [], overlaps: new Map(overlaps), requested: 0, granted, turns, proposed, landed };
  }
  const check = (start: number, ...tasks: number[]) => ({ start, end: start + 3, tasks });

  const waited: Timeline = {
    mode: "wait",
    review: 15,
    tasks: [task(0, 8, 27, [[1, "a.ts"]]), task(27, 8, 54, [[0, "a.ts"]]), task(0, 9, 30)],
    checks: [check(24, 0), check(27, 2), check(51, 1)],
    end: 54,
  };
  const stacked: Timeline = {
    mode: "stack",
    review: 15,
    tasks: [task(0, 8, 27), { ...task(9, 8, 36), needs: [0] }],
    checks: [check(24, 0), check(33, 1)],
    end: 36,
  };

  test("Ambit's own time counts only on the chain that leads to the last landing", () => {
    expect([ownMinutes(waited), ownMinutes(stacked)]).toEqual([2, 2]);
  });

  test("a waiting task waits for a path until its holder lands", () => {
    expect(waitingOf(waited)).toEqual({
      minutes: { patch: 0, paths: 27, line: 0, job: 0, review: 45, parent: 0, queue: 2, other: 3 },
      paths: [{ path: "a.ts", minutes: 27 }],
    });
  });

  test("a stacked task waits for a patch only until that is proposed", () => {
    expect(waitingOf(stacked).minutes).toMatchObject({ patch: 9, paths: 0, review: 30, other: 2 });
  });
});
