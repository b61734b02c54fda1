import {
  controllerOf,
  controllerReference,
  create,
  getOwn,
  isOwnedBy,
  patch,
  sha256,
  type Write,
} from "../../../shared/index.ts";
import {
  BOOKKEEPING,
  CHILD_NAME,
  DESIRED_REPLICAS,
  HASH_LABEL,
  labelsOf,
  MAX_REPLICAS,
  type MachineDeployment,
  MachineSet,
  minReadySecondsOf,
} from "../api.ts";
import { originalOfSet } from "../machines/copies.ts";
import { finalizersWithoutUpstream, ownershipChange, whileAlive } from "../machines/ownership.ts";
import type { Pool } from "../machines/pool.ts";
import type { ObservedDeployment } from "../observe.ts";
import { boundsOf, strategyOf } from "./bounds.ts";
import { type Fleet, setPrefixOf } from "./fleet.ts";
import { revisionAnnotations } from "./revisions.ts";
import { normalForm, withLabels } from "./template.ts";

/* The writes to a MachineDeployment's sets. */

const NAME_TRIES = 5;
const NOT_COPIED = ["lull.dev/", BOOKKEEPING, "kubectl.kubernetes.io/last-applied-configuration"];

interface Settings {
  annotations: Record<string, string>;
  spec: Partial<Pick<MachineSet["spec"], "replicas" | "minReadySeconds" | "deletePolicy">>;
}

export function setOwnershipWrites({ root, sets }: ObservedDeployment): Write[] {
  return sets.flatMap((set) => {
    if (controllerOf(set) && !isOwnedBy(set, root)) return [];
    const change = ownershipChange(set, root, originalOfSet(set, root, sets));
    if (!change) return [];
    const metadata = { ...change, finalizers: finalizersWithoutUpstream(set) };
    return [whileAlive(root, patch(MachineSet, set, { metadata }))];
  });
}

/**
 * What names the set for the root's template, so that two passes that both create it create one. Undefined after a
 * few tries: a webhook that alters each new set's template would otherwise be sent sets without end.
 */
export function freeHash({ root, sets }: ObservedDeployment): string | undefined {
  const seed = `${root.metadata.name}\n${normalForm(root.spec.template)}`;
  return Array.from({ length: NAME_TRIES }, (_, counter) => sha256(`${seed}\n${counter}`).slice(0, 10)).find(
    (hash) => !sets.some(({ metadata }) => metadata.name === setPrefixOf(root) + hash),
  );
}

export function createSet(root: MachineDeployment, fleet: Fleet, hash: string, size: number): Write {
  const { selector, template } = root.spec;
  const labels = { ...labelsOf(template), [HASH_LABEL]: hash };
  const { annotations, spec } = settingsOfCurrent(root, fleet, size);
  const name = setPrefixOf(root) + hash;
  return create(MachineSet, {
    apiVersion: MachineSet.apiVersion,
    kind: MachineSet.kind,
    metadata: {
      name,
      namespace: root.metadata.namespace,
      labels,
      annotations: { ...annotations, [CHILD_NAME]: name },
      ownerReferences: [controllerReference(root)],
    },
    spec: {
      ...spec,
      selector: { ...selector, matchLabels: { ...selector.matchLabels, [HASH_LABEL]: hash } },
      template: withLabels(template, labels),
    },
  });
}

/** The patch that gives a set its size and all that goes with it, unless it has them. */
export function updateSet(root: MachineDeployment, fleet: Fleet, { set, size }: Pool): Write[] {
  const wanted = set === fleet.current?.set ? settingsOfCurrent(root, fleet, size) : settingsOf(root, size);
  const annotations = differing(wanted.annotations, set.metadata.annotations);
  const spec = differing(wanted.spec, set.spec);
  const finalizers = finalizersWithoutUpstream(set);
  return annotations || spec || finalizers
    ? [patch(MachineSet, set, { metadata: { annotations, finalizers }, spec })]
    : [];
}

function settingsOf(root: MachineDeployment, size: number): Settings {
  const { replicas, ceiling } = boundsOf(root);
  return {
    annotations: size > 0 ? { [DESIRED_REPLICAS]: `${replicas}`, [MAX_REPLICAS]: `${ceiling}` } : {},
    spec: { replicas: size, deletePolicy: strategyOf(root).deletePolicy },
  };
}

function settingsOfCurrent(root: MachineDeployment, fleet: Fleet, size: number): Settings {
  const { annotations, spec } = settingsOf(root, size);
  const copied = Object.entries(root.metadata.annotations ?? {}).filter(
    ([key]) => !NOT_COPIED.some((prefix) => key.startsWith(prefix)),
  );
  return {
    annotations: { ...Object.fromEntries(copied), ...revisionAnnotations(fleet), ...annotations },
    spec: { ...spec, minReadySeconds: minReadySecondsOf(root) },
  };
}

function differing(wanted: object, stored: Record<string, unknown> | undefined): object | undefined {
  const entries = Object.entries(wanted).filter(([key, value]) => value !== undefined && value !== getOwn(stored, key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
