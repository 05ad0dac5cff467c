import { readFileSync, statfsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Scratch repositories are quicker in memory. In a container that folder is often small, and cannot hold scripts. */
function hasMemoryFolder(): boolean {
  if (process.platform !== "linux") return false;
  const mount = readFileSync("/proc/mounts", "utf8")
    .split("\n")
    .findLast((line) => line.includes(" /dev/shm "));
  if (!mount?.includes(" rw") || mount.includes("noexec")) return false;
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 2 ** 30;
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/integration/**", "test/**/*.processes.test.ts"],
    globalSetup: ["test/support/build.ts"],
    env: {
      // See `startAmbit` in test/support/commands.ts.
      AMBIT_TEST_REUSE: process.env.AMBIT_TEST_REUSE ?? "1",
      ...(!process.env.TMPDIR && hasMemoryFolder() && { TMPDIR: "/dev/shm" }),
    },
    // A worker keeps its modules and its command hosts from one file to the next.
    isolate: false,
    unstubEnvs: true,
    // While one test waits for a lease or a time-out, another can use its core.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
