import { keptStatus, notReady, type Plan, removeUnchanged, type Write } from "lull";
import {
  controllerOf,
  isTerminating,
  type Kind,
  LimitRange,
  Namespace,
  NetworkPolicy,
  type Obj,
  ResourceQuota,
  RoleBinding,
  sameKind,
} from "lull/kinds";
import { TenantNetworkPolicy } from "../isolation/api.ts";
import { isPolicyOf } from "../isolation/policy.ts";
import { DELETABLE_ANNOTATION } from "../labels.ts";
import type { Environment } from "./api.ts";
import { childrenAmong, detachCopies } from "./children.ts";
import { disown, isProtected, unclaim } from "./claim.ts";
import { removalOfMetadata } from "./metadata.ts";
import type { Observed } from "./observe.ts";

/** Removes lull's objects and claim from a namespace. The claim is last, so a pass after a crash finds the rest. */
export function release(observed: Observed, namespace: Obj, reason: string): Write[] {
  const { root, quotas, limitRanges, policies, bindings = [] } = observed;
  const removeHere = (kind: Kind<unknown>, objects: Obj[]): Write[] =>
    objects
      .filter(({ metadata }) => metadata.namespace === namespace.metadata.name)
      .map((object) => removeUnchanged(kind, object, reason));
  const isTenants = (policy: Obj): boolean => {
    const owner = controllerOf(policy);
    return owner?.name === root.spec.tenant && sameKind(owner, TenantNetworkPolicy) && isPolicyOf(policy, root);
  };
  return [
    ...removeHere(RoleBinding, bindings),
    ...removeHere(ResourceQuota, childrenAmong(root, quotas, "resourceQuotaName")),
    ...removeHere(LimitRange, childrenAmong(root, limitRanges, "limitRangeName")),
    ...removeHere(NetworkPolicy, policies.filter(isTenants)),
    unclaim(namespace, removalOfMetadata(namespace)),
  ];
}

/** Gives the reason for deleting what an Environment had in its former namespace. */
export function movedTo({ spec }: Environment): string {
  return `spec.namespace is now ${spec.namespace}`;
}

export function finalize(observed: Observed): Plan<Environment> {
  const { root, claimed } = observed;
  const names = claimed.map(({ metadata }) => metadata.name);
  const condition = notReady("Deleting", `Waiting for namespace ${names.join(", ")}`);
  const detaching = detachCopies(observed);
  return {
    // Copies come first, since the claim is how a later pass would find them.
    writes: detaching.length > 0 ? detaching : claimed.flatMap((each) => leave(observed, each)),
    status: { ...keptStatus(root), conditions: [condition] },
    finalized: claimed.length === 0 && detaching.length === 0,
  };
}

function leave(observed: Observed, namespace: Obj): Write[] {
  const disowning = disown(namespace);
  if (disowning.length > 0) return disowning;
  const { name } = namespace.metadata;
  const { metadata, spec } = observed.root;
  const deleted = `Environment ${metadata.name} was deleted`;
  if (spec.deletePolicy !== "delNamespace" || name !== spec.namespace) return release(observed, namespace, deleted);
  if (isTerminating(namespace)) return [];
  const reason = reasonToKeep(observed, namespace);
  // The namespace's annotations allow the delete, so any change since they were read must stop it.
  if (!reason) return [removeUnchanged(Namespace, namespace, `${deleted}, and its spec.deletePolicy is delNamespace`)];

  const event = { type: "Warning", reason: "NamespaceKept", message: `Namespace ${name} is kept: ${reason}` } as const;
  return release(observed, namespace, deleted).map((each) =>
    sameKind(each.kind, Namespace) ? { ...each, event } : each,
  );
}

/** Says why `delNamespace` would not delete a namespace. It gives undefined if it would. */
export function reasonToKeep({ protectedNames, isTenantCrdTerminating }: Observed, namespace: Obj): string | undefined {
  const { name, annotations } = namespace.metadata;
  if (annotations?.[DELETABLE_ANNOTATION] !== "true") return `it lacks the annotation ${DELETABLE_ANNOTATION}: "true"`;
  if (isProtected(name, namespace, protectedNames)) return "it is protected";
  return isTenantCrdTerminating ? "the Tenant CRD is being deleted" : undefined;
}
