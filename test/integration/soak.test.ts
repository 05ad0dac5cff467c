import { execFile } from "node:child_process";
import { expect, test } from "vitest";

function soak(...flags) {
  return new Promise((resolve) =>
    execFile(process.execPath, ["scripts/run-ts.mjs", "soak/run.ts", ...flags], (error, stdout, stderr) =>
      resolve({ passed: !error, said: stdout + stderr }),
    ),
  );
}

const timeout = 900_000;

test.each([
  ["sqlite", "60"],
  ["postgres", "45"],
])("a short soak on %s keeps the seven promises", { timeout }, async (store, tasks) => {
  const { passed, said } = await soak("--store", store, "--tasks", tasks, "--processes", "9");
  expect(passed, said).toBe(true);
});

test("the soak's checker catches a fault that is planted against each rule", { timeout }, async () => {
  const { passed, said } = await soak("--plants");
  expect(passed, said).toBe(true);
  expect([...new Set(said.match(/^\d(?=\. .*: caught\.)/gm))].sort().join("")).toBe("1234567");
});
