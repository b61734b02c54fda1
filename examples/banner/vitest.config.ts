import { defineConfig } from "vitest/config";

// A test on a real API server takes longer than vitest's default of 5 s.
export default defineConfig({ test: { testTimeout: 120_000 } });
