import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/integration/**", "test/**/*.processes.test.ts"],
    globalSetup: ["test/support/build.ts"],
    // See `startAmbit` in test/support/commands.ts.
    env: { AMBIT_TEST_REUSE: process.env.AMBIT_TEST_REUSE ?? "1" },
    // A worker keeps its modules and its command hosts from one file to the next.
    isolate: false,
    unstubEnvs: true,
    // While one test waits for a lease or a time-out, another can use its core.
    maxWorkers: "150%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
