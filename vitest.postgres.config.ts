import { defineConfig } from "vitest/config";

/** The store's and the claims' tests once more, with every scratch repository's store in PostgreSQL. */
export default defineConfig({
  test: {
    include: ["test/{store,app/claims}/**/*.test.ts", "test/app/background/recovery.processes.test.ts"],
    globalSetup: ["test/support/build.ts", "test/support/on-postgres.ts"],
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
