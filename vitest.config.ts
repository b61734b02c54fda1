import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Each end-to-end file runs a control plane of its own.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    projects: [
      { extends: true, test: { name: "unit", include: ["{shared,functions,cli}/**/*.test.ts"] } },
      { extends: true, test: { name: "e2e", include: ["test/**/*.test.ts"], globalSetup: "test/support/setup.ts" } },
    ],
  },
});
