import { expect, it } from "vitest";
import { checkNamespaces } from "./namespaces.ts";

it.each([
  { count: 4000, length: 20, faults: 0, warnings: 0 },
  { count: 4500, length: 20, faults: 0, warnings: 1 },
  { count: 2000, length: 63, faults: 1, warnings: 1 },
])("judges $count namespaces with names of $length characters", async ({ count, length, faults, warnings }) => {
  const found = await checkNamespaces({ read: { list: async () => Array(count).fill("n".repeat(length)) } });
  expect([found.faults.length, found.warnings.length]).toEqual([faults, warnings]);
});
