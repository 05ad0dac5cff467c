import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Races, kills, signals, long waits and real package managers. Each command gets a process of its own. */
export default defineConfig({
  test: {
    include: ["test/**/*.processes.test.ts"],
    globalSetup: ["test/support/build.ts"],
    // Many of these tests wait for a lease to run out, and use no core meanwhile.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
