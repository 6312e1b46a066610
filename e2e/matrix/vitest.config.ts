import { defineConfig } from "vitest/config";

export default defineConfig({
  ssr: { resolve: { conditions: ["@svcbind/source", "node"] } },
  test: {
    include: ["e2e/matrix/*.matrix.ts"],
    globalSetup: "e2e/support/global-setup.ts",
    reporters: "verbose",
    // These only end a test that hangs, and leave time for a first install and build.
    testTimeout: 1_800_000,
    hookTimeout: 1_800_000,
    maxConcurrency: 3,
  },
});
