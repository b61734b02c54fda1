import { readdirSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { alias } from "../support/entries.ts";
import "../support/no-downloads.ts";

const functions = readdirSync("functions", { withFileTypes: true }).filter((entry) => entry.isDirectory());

const project = (name: string, file: string) => ({
  resolve: { alias },
  test: { name, include: [file], env: { LULL_FAULTS_FUNCTION: name } },
});

/** A project, and so a cluster, for each function. */
export default defineConfig({
  resolve: { alias },
  test: {
    maxWorkers: 2,
    reporters: "verbose",
    hideSkippedTests: true,
    globalSetup: "test/support/setup.ts",
    projects: [
      ...functions.map(({ name }) => project(name, "test/faults/every-fault.ts")),
      project("secret-copier", "examples/secret-copier/src/faults.test.ts"),
    ],
  },
});
