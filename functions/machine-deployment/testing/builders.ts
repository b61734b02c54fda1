import type { Result } from "lull";
import { controllerReference, identityMark, keyOf, type Obj } from "lull/kinds";
import { Settings } from "lull/schema";
import { rootFor } from "../../../shared/api/define.ts";
import { planRound } from "../../../shared/reconcile/round.ts";
import { timestamp } from "../../../shared/util/values.ts";
import {
  API_VERSION,
  DESIRED_REPLICAS,
  FOREGROUND,
  HASH_LABEL,
  MAX_REPLICAS,
  type Machine,
  type MachineDeployment,
  type MachineSet,
  REVISION,
} from "../api.ts";
import { machineDeployment } from "../index.ts";
import type { ObservedDeployment } from "../observe.ts";

export const now = new Date("2030-01-01T12:00:00Z");
export const ctx = { now, results: [] };
export const ago = (seconds: number) => timestamp(new Date(now.getTime() - seconds * 1000));

function stored(kind: string, name: string, metadata: object) {
  const base = { name, namespace: "ns", uid: `uid-${name}`, resourceVersion: "1", generation: 1 };
  return { apiVersion: API_VERSION, kind, metadata: { ...base, creationTimestamp: ago(3600), ...metadata } };
}

export const aTemplate = (version: number, labels = {}) => ({
  metadata: { labels: { pool: "md", ...labels } },
  spec: { versions: { kubelet: `1.${version}.0` } },
});

/** One that lull has seen before, with the template of `revision`. */
export function aDeployment(spec: object = {}, { revision = 1, annotations = {}, status = {} } = {}) {
  return {
    ...stored("MachineDeployment", "md", {
      annotations: { [REVISION]: `${revision}`, ...annotations },
      finalizers: [FOREGROUND],
    }),
    spec: { replicas: 3, selector: { matchLabels: { pool: "md" } }, template: aTemplate(revision), ...spec },
    status,
  } as MachineDeployment;
}

/** A set of `aDeployment()`, last sized for 3 replicas. */
export function aSet(revision: number, replicas: number, metadata: object = {}, spec: object = {}) {
  const template = aTemplate(revision, { [HASH_LABEL]: `${revision}` });
  const { labels } = template.metadata;
  return {
    ...stored("MachineSet", `md-${revision}`, {
      labels,
      annotations: {
        [REVISION]: `${revision}`,
        [DESIRED_REPLICAS]: "3",
        [MAX_REPLICAS]: "4",
        ...identityMark(`md-${revision}`, "uid-md"),
      },
      ownerReferences: [controllerReference(aDeployment())],
      creationTimestamp: ago(3600 - revision),
      ...metadata,
    }),
    spec: { replicas, minReadySeconds: 0, selector: { matchLabels: labels }, template, ...spec },
  } as MachineSet;
}

/** Its Node has its name, and `observed` makes that Ready. */
export function aMachine(set: MachineSet, suffix: string | number, metadata: object = {}, status: object = {}) {
  const name = `${set.metadata.name}-${suffix}`;
  const owned = { labels: set.metadata.labels, ownerReferences: [controllerReference(set)] };
  return { ...stored("Machine", name, { ...owned, ...metadata }), status: { nodeRef: { name }, ...status } } as Machine;
}

export const TERMINATING = { deletionTimestamp: ago(1) };
export const NO_NODE = { nodeRef: undefined };

export function machinesOf(set: MachineSet, live: number, { available = live, terminating = 0 } = {}) {
  return Array.from({ length: live + terminating }, (_, i) =>
    aMachine(set, i, i < live ? {} : TERMINATING, i < available ? {} : NO_NODE),
  );
}

export function observed<T extends Obj>(root: T, sets: MachineSet[], machines: Machine[]) {
  const readySince = new Map(machines.map(({ metadata: { name } }) => [name, ago(10)]));
  return {
    root,
    sets,
    machines,
    readySince,
    unreadySince: new Map(),
    malformed: new Map(),
    restoreWaitMs: 600_000,
  } as ObservedDeployment & {
    root: T;
  };
}

/** Plans a round for this observation, with all that the runtime adds: validation, the claim's write and refusals. */
export function roundOf(seen: { root: Obj }, results: Result[] = []) {
  const def = { ...rootFor(machineDeployment, keyOf(seen.root)), observe: async () => seen };
  return planRound(def, seen.root, { now: () => now, results, settings: new Settings({}) });
}
