import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tryLock } from "../../../src/store/mutex.js";
import { isSameEverywhere } from "../../../src/workspace/reuse/setup-sources.js";
import { withTurn } from "../../../src/workspace/share/turns.js";

/** Locks whose only place is held by a holder that gives no sign of life. */
function heldLocks() {
  const folder = mkdtempSync(join(tmpdir(), "ambit-test-"));
  const unlock = tryLock(join(folder, "turn.1"));
  onTestFinished(() => {
    unlock?.();
    rmSync(folder, { recursive: true });
  });
  return join(folder, "turn");
}

test("a suspended holder is waited for, and then passed", async () => {
  const steps: string[] = [];
  const turns = { locks: heldLocks(), atOnce: 1, signal: new AbortController().signal, silenceMs: 30 };
  await withTurn({ ...turns, onWait: () => steps.push("waits") }, async () => steps.push("runs"));
  expect(steps).toEqual(["waits", "runs"]);
});

test("a wait for a turn ends when it is cancelled", async () => {
  const controller = new AbortController();
  const onWait = () => controller.abort(new Error("Cancelled"));
  const turn = withTurn({ locks: heldLocks(), atOnce: 1, signal: controller.signal, onWait }, async () => {});
  await expect(turn).rejects.toThrow("Cancelled");
});

test.each([
  ["HUSKY=0 npm ci --include=dev && npm run codegen", true],
  ["python3 -m venv .venv && .venv/bin/python -m pip install -e '.[dev]'", true],
  ["([ -e poetry.lock ] || trap 'rm -f poetry.lock' EXIT; A=1 poetry install)", true],
  ["cd web && pnpm install --frozen-lockfile", true],
  ["npm ci && ./create-database", false],
  ["npm ci && echo $PORT > .port", false],
])("whether %s is shared without being asked: %s", (command, isShared) => {
  expect(isSameEverywhere(command)).toBe(isShared);
});
