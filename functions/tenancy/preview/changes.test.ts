import { expect, it } from "vitest";
import { changesBetween } from "./changes.ts";

const workload = (replicas: number, value: string, annotations = {}) => ({
  metadata: { name: "app", resourceVersion: value, annotations },
  spec: { replicas, template: { spec: { containers: [{ image: `app:${replicas}`, env: [{ value }] }] } } },
  status: { replicas },
});

it("shows a workload's replicas and images, and only the paths of all else", () => {
  const [before, after] = [workload(1, "old secret"), workload(2, "new secret", { "a/b": "c" })];

  expect(changesBetween(before, after, true)).toEqual([
    { path: "/metadata/annotations/a~1b" },
    { path: "/spec/replicas", from: 1, to: 2 },
    { path: "/spec/template/spec/containers/0/env/0/value" },
    { path: "/spec/template/spec/containers/0/image", from: "app:1", to: "app:2" },
  ]);
  expect(changesBetween(before, after, false).flatMap(Object.keys)).toEqual(Array(4).fill("path"));
});

it("takes lull's own marks for no change", () => {
  expect(changesBetween(workload(1, "a"), workload(1, "a", { "lull.dev/revision": "2" }), true)).toEqual([]);
});
