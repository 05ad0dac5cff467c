import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Sessions } from "../../src/server/sessions.js";

test("a sign-in ends after a week, also on a server that was never restarted", () => {
  const folder = mkdtempSync(join(tmpdir(), "ambit-sessions-"));
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const sessions = new Sessions(folder);
  const secret = sessions.begin();
  const isValidAfter = (days: number) => {
    vi.setSystemTime(Date.now() + days * 86_400_000);
    return [sessions.has(secret), new Sessions(folder).has(secret)];
  };
  expect(isValidAfter(6)).toEqual([true, true]);
  expect(isValidAfter(2)).toEqual([false, false]);
});
