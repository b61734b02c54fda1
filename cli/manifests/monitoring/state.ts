import { isApi } from "../../../shared/api/crd.ts";
import type { FunctionDef } from "../../../shared/api/define.ts";
import { INSTALL } from "../../../shared/api/install.ts";
import type { Gauge, Root } from "../../../shared/api/root.ts";
import { groupOf, versionOf } from "../../../shared/kube/objects.ts";

/** Starts the name of each metric about roots, so that one install's alerts do not see another's. */
export const METRIC = INSTALL.replace(/\W/g, "_");

const GENERATIONS: Gauge[] = [
  { name: "root_generation", help: "The generation of a root's spec", path: ["metadata", "generation"] },
  {
    name: "root_observed_generation",
    help: "The generation that its status tells of",
    path: ["status", "observedGeneration"],
  },
];

const CONDITION = {
  name: "root_condition",
  help: "1 if a root's condition is True",
  each: {
    type: "Gauge",
    gauge: {
      path: ["status", "conditions"],
      labelsFromPath: { type: ["type"], reason: ["reason"] },
      valueFrom: ["status"],
    },
  },
};

export function storedRoots(functions: FunctionDef[]): (Root & { functionName: string })[] {
  return functions.flatMap(({ name, roots }) =>
    roots.filter(({ kind }) => isApi(kind)).map((root) => ({ ...root, functionName: name })),
  );
}

/** kube-state-metrics reads the roots themselves, so its metrics are there while every function sleeps. */
export function stateMetricsConfig(functions: FunctionDef[]): object {
  const resources = storedRoots(functions).map(({ kind, gauges = [], functionName }) => ({
    groupVersionKind: { group: groupOf(kind), version: versionOf(kind), kind: kind.kind },
    resourcePlural: kind.plural,
    metricNamePrefix: METRIC,
    commonLabels: { function: functionName },
    // A scrape sets `namespace` to that of kube-state-metrics.
    labelsFromPath: {
      name: ["metadata", "name"],
      ...(kind.namespaced && { exported_namespace: ["metadata", "namespace"] }),
    },
    metrics: [
      CONDITION,
      ...[...GENERATIONS, ...gauges].map(({ name, help, path, keyLabel }) => ({
        name,
        help,
        each: { type: "Gauge", gauge: { path, labelFromKey: keyLabel, nilIsZero: keyLabel === undefined } },
      })),
    ],
  }));
  return { kind: "CustomResourceStateMetrics", spec: { resources } };
}
