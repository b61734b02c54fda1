import { expect, it } from "vitest";
import { WRITE_TIMEOUT_MS } from "../kube/rest.ts";
import * as ms from "./timing.ts";

it("orders a pass's deadlines", () => {
  const order = [ms.START_ROOTS_MS, ms.START_SLOW_WORK_MS, ms.END_SLOW_WORK_MS, ms.START_WRITES_MS, ms.PASS_MS];
  expect(order).toEqual([...new Set(order)].sort((a, b) => a - b));
});

it("answers a request that waits for one pass and runs another before the broker gives up", () => {
  expect(ms.START_ROOTS_MS + 2 * ms.PASS_MS).toBeLessThan(ms.DELIVERY_MS);
});

it("lets a decision outlast its pass, and its last write end before the decision counts as over", () => {
  expect(ms.PASS_MS).toBeLessThan(ms.DECISION_MS);
  expect(ms.DECISION_MS + WRITE_TIMEOUT_MS).toBeLessThan(ms.IN_FLIGHT_MS);
});
