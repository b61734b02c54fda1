import {
  controllerOf,
  isOwnedBy,
  isTerminating,
  LimitRange,
  Namespace,
  NetworkPolicy,
  type Note,
  notReady,
  type Obj,
  type Plan,
  ResourceQuota,
  removeUnchanged,
  type Write,
} from "../../../shared/index.ts";
import { Isolation } from "../isolation/api.ts";
import { DELETABLE } from "../marks.ts";
import { dated, refusedWith } from "../status.ts";
import type { Environment } from "./api.ts";
import { disown, isProtected, unclaim } from "./claim.ts";
import type { Observed } from "./observe.ts";

/** Takes lull's objects and marks out of a claimed namespace. The claim goes last, so that a crash loses no track. */
export function release({ root, quotas, limitRanges, policies }: Observed, namespace: Obj): Write[] {
  const isHere = ({ metadata }: Obj): boolean => metadata.namespace === namespace.metadata.name;
  const isOurs = (object: Obj): boolean => isHere(object) && isOwnedBy(object, root);
  const isTenants = (policy: Obj): boolean => {
    const owner = controllerOf(policy);
    return isHere(policy) && owner?.kind === Isolation.kind && owner.name === root.spec.tenant;
  };
  return [
    ...quotas
      .filter(isOurs)
      .map((quota) => removeUnchanged(ResourceQuota, quota, "the Environment is leaving its namespace")),
    ...limitRanges
      .filter(isOurs)
      .map((range) => removeUnchanged(LimitRange, range, "the Environment is leaving its namespace")),
    ...policies
      .filter(isTenants)
      .map((policy) => removeUnchanged(NetworkPolicy, policy, "the Environment is leaving its namespace")),
    unclaim(namespace),
  ];
}

export function finalize(observed: Observed, now: Date): Plan<Environment> & { release: boolean } {
  const { root, claimed, refusals } = observed;
  const names = claimed.map(({ metadata }) => metadata.name);
  const condition = refusedWith(refusals) ?? notReady("Deleting", `Waiting for namespace ${names.join(", ")}`);
  const { namespace, granted } = root.status ?? {};
  return {
    writes: claimed.flatMap((each) => leave(observed, each)),
    status: dated(root, { namespace, granted, conditions: [condition] }, now),
    release: claimed.length === 0,
  };
}

function leave(observed: Observed, namespace: Obj): Write[] {
  const disowning = disown(namespace);
  if (disowning.length > 0) return disowning;
  const { name } = namespace.metadata;
  const { spec } = observed.root;
  if (spec.deletePolicy !== "delNamespace" || name !== spec.namespace) return release(observed, namespace);
  if (isTerminating(namespace)) return [];
  const reason = reasonToKeep(observed, namespace);
  // Its marks are why it may go, so any change to it since they were read stops the deletion.
  if (!reason)
    return [
      removeUnchanged(Namespace, namespace, "its Environment was deleted, and spec.deletePolicy is delNamespace"),
    ];

  const event: Note = { type: "Warning", reason: "NamespaceKept", message: `Namespace ${name} is kept: ${reason}` };
  return release(observed, namespace).map((write) => (write.kind === Namespace ? { ...write, event } : write));
}

function reasonToKeep({ protectedNames, tenantCrdLeaving }: Observed, namespace: Obj): string | undefined {
  const { name, annotations } = namespace.metadata;
  if (annotations?.[DELETABLE] !== "true") return `it lacks the annotation ${DELETABLE}: "true"`;
  if (isProtected(name, namespace, protectedNames)) return "it is protected";
  return tenantCrdLeaving ? "the Tenant CRD is being deleted" : undefined;
}
