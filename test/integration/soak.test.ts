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
  ["sqlite", "4", "60"],
  ["postgres", "1", "45"],
])("a short soak on %s with check_jobs = %s keeps the seven promises", { timeout }, async (store, jobs, tasks) => {
  const { passed, said } = await soak("--store", store, "--check-jobs", jobs, "--tasks", tasks, "--processes", "9");
  expect(passed, said).toBe(true);
});

test("the soak's checker catches a fault that is planted against each rule", { timeout }, async () => {
  const { passed, said } = await soak("--plants");
  expect(passed, said).toBe(true);
  expect([...new Set(said.match(/^\d(?=\. .*: caught\.)/gm))].sort().join("")).toBe("1234567");
});
