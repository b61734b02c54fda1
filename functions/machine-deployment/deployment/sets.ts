import { ensure, keptStatus, patch, runtime, setStatus, stalled, util, type Write } from "lull";
import { identityMark, isOwnedBy, uidOf } from "lull/kinds";
import {
  BOOKKEEPING,
  CHILD_NAME,
  DESIRED_REPLICAS,
  HASH_LABEL,
  labelsOf,
  MAX_REPLICAS,
  MachineSet,
  minReadySecondsOf,
  setPrefixOf,
} from "../api.ts";
import { originalOfSet } from "../machines/copies.ts";
import { isNamedAfterOtherDeployment } from "../machines/names.ts";
import { finalizersWithoutUpstream, mayAdopt, ownershipChange, whileAlive } from "../machines/ownership.ts";
import { leavesToOther } from "../machines/restore.ts";
import type { SetState } from "../machines/state.ts";
import { invalidSetFields, REPLICA_FAILURE, statusOfSet } from "../machines/status.ts";
import type { ObservedDeployment } from "../observe.ts";
import { revisionAnnotations } from "./revisions.ts";
import type { DeploymentState } from "./state.ts";
import { normalForm, withLabels } from "./template.ts";

const NAME_TRIES = 5;
const NOT_COPIED = ["lull.dev/", BOOKKEEPING, "kubectl.kubernetes.io/last-applied-configuration"];

/** The fields of a set that its MachineDeployment keeps up to date. */
interface SetFields {
  annotations: Record<string, string>;
  spec: Partial<Pick<MachineSet["spec"], "replicas" | "minReadySeconds" | "deletePolicy">>;
}

/** Says whether a set is an orphan that the MachineDeployment is to adopt, unless it is a copy. */
export function isAdoptable(deployment: DeploymentState, set: MachineSet, now: Date): boolean {
  const { root, current } = deployment;
  if (!mayAdopt(root, set)) return false;
  return !(isNamedAfterOtherDeployment(set, root) && leavesToOther(deployment, set, current !== undefined, now));
}

export function setOwnershipWrites(deployment: DeploymentState, now: Date): Write[] {
  const { root, sets } = deployment;
  return sets.flatMap((set) => {
    if (!isOwnedBy(set, root) && !isAdoptable(deployment, set, now)) return [];
    const original = originalOfSet(set, root, sets);
    const change = ownershipChange(set, root, original);
    if (!change) return [];
    // A set that is released is a root from then on, and must not look like a restored one.
    const mark = identityMark(set.metadata.name, uidOf(isOwnedBy(set, root) ? set : root));
    const annotations = { ...change.annotations, ...(!original && mark) };
    const metadata = { ...change, annotations, finalizers: finalizersWithoutUpstream(set) };
    return [whileAlive(root, patch(MachineSet, set, { metadata }))];
  });
}

/**
 * Gives the hash that names a new set. It comes from the template, so two passes create the same set. After a few taken
 * names it gives up, since a webhook that alters each new set's template would otherwise cause sets without end.
 */
export function freeHash({ root, sets }: ObservedDeployment): string | undefined {
  const seed = `${root.metadata.name}\n${normalForm(root.spec.template)}`;
  return Array.from({ length: NAME_TRIES }, (_, counter) => util.sha256(`${seed}\n${counter}`).slice(0, 10)).find(
    (hash) => !sets.some(({ metadata }) => metadata.name === setPrefixOf(root) + hash),
  );
}

export function createSet(deployment: DeploymentState, hash: string, size: number): Write[] {
  const { root } = deployment;
  const name = setPrefixOf(root) + hash;
  const labels = { ...labelsOf(root.spec.template), [HASH_LABEL]: hash };
  const selector = { ...root.spec.selector, matchLabels: { ...root.spec.selector.matchLabels, [HASH_LABEL]: hash } };
  const fields = fieldsOf(deployment, name, size, true);
  const metadata = { name, labels, annotations: { ...fields.annotations, [CHILD_NAME]: name } };
  const spec = { ...fields.spec, selector, template: withLabels(root.spec.template, labels) };
  return ensure(root, MachineSet, { metadata, spec }, undefined).writes;
}

/** Patches a set's size and the other fields that its MachineDeployment decides, if any differs. */
export function updateSet(deployment: DeploymentState, { set, size }: SetState): Write[] {
  const wanted = fieldsOf(deployment, set.metadata.name, size, set === deployment.current?.set);
  const annotations = differing(wanted.annotations, set.metadata.annotations);
  const spec = differing(wanted.spec, set.spec);
  const finalizers = finalizersWithoutUpstream(set);
  if (!annotations && !spec && !finalizers) return [];
  const write = patch(MachineSet, set, { metadata: { annotations, finalizers }, spec });
  return [{ ...write, waitsForRestore: size !== set.spec.replicas }];
}

/** Stores the status of each set for which it has changed. */
export function setStatusWrites({ states, invalid }: DeploymentState, now: Date): Write[] {
  return [
    ...states.map((state) => ({ set: state.set, planned: statusOfSet(state, now) })),
    ...invalid.map(({ set, errors }) => {
      const conditions = [stalled("InvalidSpec", errors.join("; "))];
      return { set, planned: { ...keptStatus(set), ...invalidSetFields(errors), conditions } };
    }),
  ].flatMap(({ set, planned }) => {
    const status = runtime.finishStatus(set, planned, now, [REPLICA_FAILURE]);
    return util.sameJson(status, set.status)
      ? []
      : [{ ...setStatus(MachineSet, set, status), sequence: set.metadata.name }];
  });
}

function fieldsOf(deployment: DeploymentState, name: string, size: number, isCurrent: boolean): SetFields {
  const { root, strategy } = deployment;
  const sizedFor = size > 0 && { [DESIRED_REPLICAS]: `${strategy.replicas}`, [MAX_REPLICAS]: `${strategy.ceiling}` };
  const spec = { replicas: size, deletePolicy: strategy.deletePolicy };
  // A set that is restored before its MachineDeployment is a root for a while. The mark makes it wait for its Machines.
  const own = { ...sizedFor, ...identityMark(name, uidOf(root)) };
  if (!isCurrent) return { annotations: own, spec };
  const copied = Object.entries(root.metadata.annotations ?? {}).filter(
    ([key]) => !NOT_COPIED.some((prefix) => key.startsWith(prefix)),
  );
  return {
    annotations: { ...Object.fromEntries(copied), ...revisionAnnotations(deployment), ...own },
    spec: { ...spec, minReadySeconds: minReadySecondsOf(root) },
  };
}

function differing(wanted: object, stored: Record<string, unknown> | undefined): object | undefined {
  const entries = Object.entries(wanted).filter(
    ([key, value]) => value !== undefined && value !== util.getOwn(stored, key),
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
