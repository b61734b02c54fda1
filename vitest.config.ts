import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { alias } from "./test/support/entries.ts";
import "./test/support/no-downloads.ts";

const SLOW = "**/*.slow.test.ts";
const PROPERTIES = "{shared,functions,cli}/**/*.property.test.ts";
const globalSetup = "test/support/setup.ts";

export default defineConfig({
  resolve: { alias },
  test: {
    // An end-to-end file runs a control plane of its own, which keeps about one core busy.
    maxWorkers: Math.min(8, Math.max(2, availableParallelism())),
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    projects: [
      // Unit tests share their modules, since loading those for each file would take longer than the tests.
      {
        extends: true,
        test: {
          name: "unit",
          include: ["{shared,functions,cli,testing}/**/*.test.ts", "examples/*/src/plan.test.ts"],
          isolate: false,
        },
      },
      { extends: true, test: { name: "e2e", include: ["test/**/*.test.ts"], exclude: [SLOW], globalSetup } },
      { extends: true, test: { name: "slow", include: [`test/${SLOW}`], globalSetup } },
      { extends: true, test: { name: "thorough", include: [PROPERTIES], env: { LULL_TEST_THOROUGH: "true" } } },
    ],
  },
});
