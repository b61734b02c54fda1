import { create } from "lull";
import type { Obj } from "lull/kinds";
import { Bundle } from "../../functions/bundle-state/api.ts";
import { writeOwn } from "../../shared/reconcile/send-write.ts";
import { mapLimit } from "../../shared/util/concurrency.ts";
import type { TestCluster } from "../support/cluster.ts";

export const times = (count: number) => Array.from({ length: count }, (_, i) => i);

export const aPod = (namespace: string, name: string, labels = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace, name, labels },
  spec: { containers: [{ name: "main", image: "nginx:1.27" }] },
});

/** It selects the label `app` with its own name. */
export const aBundle = (namespace: string, name: string) => ({
  apiVersion: Bundle.apiVersion,
  kind: Bundle.kind,
  metadata: { namespace, name },
  spec: { selector: { matchLabels: { app: name } } },
});

/** A headless Service with 245 kB of annotations, each short enough for a bundle to show it. */
export const aLargeService = (namespace: string, name: string, labels = {}) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: {
    namespace,
    name,
    labels,
    annotations: Object.fromEntries(times(960).map((i) => [`n${i}`, `${name} ${i} `.padEnd(250, "x")])),
  },
  spec: { clusterIP: "None" },
});

/** Creates objects ten at a time. */
export function createAll(cluster: TestCluster, objects: Obj[]) {
  const { plane, applier } = cluster.dev;
  return mapLimit(objects, 10, async (object) => writeOwn(plane.admin, create(await applier.kindOf(object), object)));
}
