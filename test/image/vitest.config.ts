import { defineConfig } from "vitest/config";
import { alias } from "../support/entries.ts";

/** main.ts starts this, once it has built the image. */
export default defineConfig({
  resolve: { alias },
  test: {
    include: ["test/image/*.checks.ts"],
    reporters: "verbose",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
