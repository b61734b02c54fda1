import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { packagePath } from "../../paths.ts";
import { judgeVersions, LEAST } from "./versions.ts";

const faultsOf = (Kubernetes: string, serving?: string, eventing?: string) =>
  judgeVersions({ Kubernetes, "Knative Serving": serving, "Knative Eventing": eventing }).faults.map((f) => f.fault);

it.each([
  [["v1.32.0", "1.19.0", "1.100.2"], []],
  [["v1.34.1-gke.100", "devel", undefined], []],
  [["v1.31.9+k3s1", "2.0.0", "1.19.1"], ["Kubernetes is 1.31, and lull needs 1.32 or newer"]],
  [["v1.34.0", "1.19.0", "1.9.7"], ["Knative Eventing is 1.9, and lull needs 1.19 or newer"]],
] as const)("judges %o", ([kubernetes, serving, eventing], faults) => {
  expect(faultsOf(kubernetes, serving, eventing)).toEqual(faults);
});

it("has the versions that the manual names", () => {
  const text = readFileSync(packagePath("docs/guides/install.md"), "utf8").replaceAll("\n", " ");
  for (const [name, least] of Object.entries(LEAST)) expect(text).toContain(`${name} ${least}`);
});
