import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { ProgressLine } from "../../src/cli/output/progress-line.js";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test("a step that lasts is drawn once a second, and a new one at once", () => {
  const { isTTY } = process.stderr;
  onTestFinished(() => void Object.assign(process.stderr, { isTTY }));
  process.stderr.isTTY = true;
  vi.stubEnv("TERM", "xterm");
  vi.useFakeTimers();
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const drawsWithin = (ms) => {
    write.mockClear();
    vi.advanceTimersByTime(ms);
    return write.mock.calls.length;
  };

  const line = new ProgressLine(process.stdout);
  line.show({ kind: "step", text: "Waiting" });
  expect(drawsWithin(10_000)).toBe(100);
  expect(drawsWithin(10_000)).toBe(10);
  expect(write.mock.lastCall[0]).toMatch(/Waiting.*20s/);
  line.show({ kind: "step", text: "Checking" });
  expect(drawsWithin(100)).toBe(1);
  line.end();
  expect(drawsWithin(5000)).toBe(0);
});
