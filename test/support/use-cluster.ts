import { afterAll, afterEach, beforeAll } from "vitest";
import { type ClusterOptions, TestCluster } from "./cluster.ts";

/** One cluster for the file or the `describe` that calls this. Injected faults end with each test. */
export function useCluster(options: ClusterOptions) {
  const cluster = new TestCluster(options);
  beforeAll(async () => {
    await cluster.start();
  });
  afterEach(({ task }) => {
    if (task.result?.state === "fail")
      console.error(
        cluster.logs
          .slice(-20)
          .map((line) => JSON.stringify(line))
          .join("\n"),
      );
    if (cluster.dev.failure) console.error(cluster.dev.failure);
    cluster.proxy.reset();
    cluster.restoreTransit();
    cluster.attempts = [];
    cluster.logs = [];
  });
  afterAll(() => cluster.stop());
  return cluster;
}
