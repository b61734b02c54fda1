import {
  controllerOf,
  controllerReference,
  create,
  finishStatus,
  getOwn,
  isOwnedBy,
  keptStatus,
  notReady,
  patch,
  sameJson,
  setStatus,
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
import type { SetState } from "../machines/state.ts";
import { invalidSetFields, REPLICA_FAILURE, statusOfSet } from "../machines/status.ts";
import type { ObservedDeployment } from "../observe.ts";
import { boundsOf, strategyOf } from "./bounds.ts";
import { revisionAnnotations } from "./revisions.ts";
import { type DeploymentState, setPrefixOf } from "./state.ts";
import { normalForm, withLabels } from "./template.ts";

const NAME_TRIES = 5;
const NOT_COPIED = ["lull.dev/", BOOKKEEPING, "kubectl.kubernetes.io/last-applied-configuration"];

/** The fields of a set that its MachineDeployment keeps up to date. */
interface SetFields {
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
 * Gives the hash that names a new set. It comes from the template, so two passes create the same set. After a few taken
 * names it gives up, since a webhook that alters each new set's template would otherwise cause sets without end.
 */
export function freeHash({ root, sets }: ObservedDeployment): string | undefined {
  const seed = `${root.metadata.name}\n${normalForm(root.spec.template)}`;
  return Array.from({ length: NAME_TRIES }, (_, counter) => sha256(`${seed}\n${counter}`).slice(0, 10)).find(
    (hash) => !sets.some(({ metadata }) => metadata.name === setPrefixOf(root) + hash),
  );
}

export function createSet(deployment: DeploymentState, hash: string, size: number): Write {
  const { root } = deployment;
  const { selector, template } = root.spec;
  const labels = { ...labelsOf(template), [HASH_LABEL]: hash };
  const { annotations, spec } = fieldsOfCurrent(deployment, size);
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

/** Patches a set's size and the other fields that its MachineDeployment decides, if any differs. */
export function updateSet(deployment: DeploymentState, { set, size }: SetState): Write[] {
  const wanted = set === deployment.current?.set ? fieldsOfCurrent(deployment, size) : fieldsOf(deployment.root, size);
  const annotations = differing(wanted.annotations, set.metadata.annotations);
  const spec = differing(wanted.spec, set.spec);
  const finalizers = finalizersWithoutUpstream(set);
  return annotations || spec || finalizers
    ? [patch(MachineSet, set, { metadata: { annotations, finalizers }, spec })]
    : [];
}

/** Stores the status of each set for which it has changed. */
export function setStatusWrites({ states, invalid }: DeploymentState, now: Date): Write[] {
  return [
    ...states.map((state) => ({ set: state.set, planned: statusOfSet(state, now) })),
    ...invalid.map(({ set, errors }) => {
      const conditions = [notReady("InvalidSpec", errors.join("; "))];
      return { set, planned: { ...keptStatus(set), ...invalidSetFields(errors), conditions } };
    }),
  ].flatMap(({ set, planned }) => {
    const status = finishStatus(set, planned, now, [REPLICA_FAILURE]);
    return sameJson(status, set.status) ? [] : [{ ...setStatus(MachineSet, set, status), sequence: set.metadata.name }];
  });
}

function fieldsOf(root: MachineDeployment, size: number): SetFields {
  const { replicas, ceiling } = boundsOf(root);
  return {
    annotations: size > 0 ? { [DESIRED_REPLICAS]: `${replicas}`, [MAX_REPLICAS]: `${ceiling}` } : {},
    spec: { replicas: size, deletePolicy: strategyOf(root).deletePolicy },
  };
}

function fieldsOfCurrent(deployment: DeploymentState, size: number): SetFields {
  const { annotations, spec } = fieldsOf(deployment.root, size);
  const copied = Object.entries(deployment.root.metadata.annotations ?? {}).filter(
    ([key]) => !NOT_COPIED.some((prefix) => key.startsWith(prefix)),
  );
  return {
    annotations: { ...Object.fromEntries(copied), ...revisionAnnotations(deployment), ...annotations },
    spec: { ...spec, minReadySeconds: minReadySecondsOf(deployment.root) },
  };
}

function differing(wanted: object, stored: Record<string, unknown> | undefined): object | undefined {
  const entries = Object.entries(wanted).filter(([key, value]) => value !== undefined && value !== getOwn(stored, key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
