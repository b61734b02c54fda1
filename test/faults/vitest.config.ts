import { readdirSync } from "node:fs";
import { defineConfig } from "vitest/config";
import "../support/no-downloads.ts";

const functions = readdirSync("functions", { withFileTypes: true }).filter((entry) => entry.isDirectory());

/** A project, and so a cluster, for each function. */
export default defineConfig({
  test: {
    maxWorkers: 2,
    reporters: "verbose",
    hideSkippedTests: true,
    globalSetup: "test/support/setup.ts",
    projects: functions.map(({ name }) => ({
      test: {
        name,
        include: ["test/faults/every-fault.ts"],
        env: { LULL_FAULTS_FUNCTION: name },
        testTimeout: 600_000,
        hookTimeout: 180_000,
      },
    })),
  },
});
