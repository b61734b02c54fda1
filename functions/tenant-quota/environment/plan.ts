import {
  inSequence,
  invalidSpec,
  isOwnedBy,
  isTerminating,
  LimitRange,
  notReady,
  type Obj,
  type Plan,
  type PlannedCondition,
  ResourceQuota,
  removeUnchanged,
  type Write,
} from "../../../shared/index.ts";
import type { TenantResourceQuota } from "../budget/api.ts";
import { Ledger, requestOf } from "../budget/ledger.ts";
import { ensure, ensureLabels } from "../children.ts";
import { markAsOriginal } from "../copies.ts";
import { resourcesOf, toList } from "../resources.ts";
import {
  conflictWith,
  dated,
  refusedWith,
  resolvedRefs,
  TENANT_NOT_FOUND,
  tenantAbsence,
  unresolvedTenant,
} from "../status.ts";
import { Environment, labelsOf, specOf } from "./api.ts";
import { childrenAmong, detachCopies, type NameField } from "./children.ts";
import { claim, disown, isProtected, unmarkCopy } from "./claim.ts";
import { environmentFaults } from "./faults.ts";
import { limitRangeChild } from "./limits.ts";
import type { Observed } from "./observe.ts";
import { pullSecretWrites } from "./pull-secrets.ts";
import { quotaChild, shareOf } from "./quota.ts";
import { movedTo, release } from "./release.ts";

interface Step {
  writes: Write[];
  condition: PlannedCondition;
  granted?: Record<string, string>;
}

export function plan(observed: Observed, now: Date): Plan<Environment> {
  const { root, tenant, namespace, claimed, copies, quotas, limitRanges, outdated, refusals } = observed;
  if (outdated) return { writes: [], more: true };

  const { writes, condition, granted = root.status?.granted } = nextStep(observed);
  const home = claimed.find((each) => each === namespace) ?? claimed[0];
  const status = {
    namespace: home?.metadata.name,
    granted,
    resourceQuotaName: nameInUse(root, quotas, "resourceQuotaName"),
    limitRangeName: nameInUse(root, limitRanges, "limitRangeName"),
    conditions: [refusedWith(refusals) ?? condition, resolvedRefs(unresolvedTenant(root.spec.tenant, tenant))],
  };
  return {
    writes: [...writes, ...detachCopies(observed), ...copies.flatMap(unmarkCopy)],
    status: dated(root, status, now),
  };
}

/** The wanted name once a child has it, and until then the one that was recorded. */
function nameInUse(root: Environment, objects: Obj[], field: NameField): string | undefined {
  const name = specOf(root)[field];
  return childrenAmong(root, objects, field).some(({ metadata }) => metadata.name === name)
    ? name
    : root.status?.[field];
}

function nextStep(observed: Observed): Step {
  const { root, claimed } = observed;
  // Before all else, and even if the spec is invalid: until then, deleting the Environment would destroy the namespace.
  const disowning = claimed.flatMap(disown);
  if (disowning.length > 0) return { writes: disowning, condition: notReady("Claiming", "Taking over from KubeGems") };
  const faults = environmentFaults(root);
  if (faults.length > 0) return { writes: [], condition: invalidSpec(faults) };

  const step = tenantStep(observed);
  return { ...step, writes: [...inSequence("root", ensureLabels(Environment, root, labelsOf(root))), ...step.writes] };
}

function tenantStep(observed: Observed): Step {
  const { root, tenant, budget } = observed;
  const absence = tenantAbsence(root.spec.tenant, tenant);
  if (absence || !budget) {
    const message = absence ?? `TenantResourceQuota ${root.spec.tenant} does not exist`;
    return { writes: [], condition: notReady(TENANT_NOT_FOUND, message) };
  }
  const obstacle = namespaceObstacle(observed);
  return obstacle ? { writes: [], condition: obstacle } : moveIn(observed, budget);
}

/** Why an Environment cannot have the namespace that it names, if it cannot. */
export function namespaceObstacle({
  root,
  namespace,
  rival,
  protectedNames,
}: Pick<Observed, "root" | "namespace" | "rival" | "protectedNames">): PlannedCondition | undefined {
  const name = root.spec.namespace;
  if (isProtected(name, namespace, protectedNames))
    return notReady("NamespaceProtected", `Namespace ${name} is protected; choose another`);
  if (rival) return notReady("NamespaceConflict", `Namespace ${name} is claimed by Environment ${rival.metadata.name}`);
  if (namespace && isTerminating(namespace))
    return notReady("NamespaceTerminating", `Namespace ${name} is being deleted, and will be made anew`);
  return undefined;
}

function moveIn(observed: Observed, budget: TenantResourceQuota): Step {
  const { root, namespace, claimed, accounts } = observed;
  const claiming = [
    ...claimed.filter((each) => each !== namespace).flatMap((each) => release(observed, each, movedTo(root))),
    ...claim(root, namespace),
  ];
  // A namespace that is yet to be made holds nothing foreign, so its children can follow in the same round.
  if (!namespace && claimed.length === 0) {
    const { writes, condition } = quotaStep(observed, new Ledger(budget));
    return { writes: [...claiming, ...writes, ...limitStep(observed).writes], condition };
  }
  if (claiming.length > 0)
    return { writes: claiming, condition: notReady("Claiming", `Claiming namespace ${root.spec.namespace}`) };

  const quota = quotaStep(observed, new Ledger(budget));
  const limits = limitStep(observed);
  return {
    writes: [...quota.writes, ...inSequence("limits", limits.writes), ...pullSecretWrites(root, accounts)],
    condition: limits.condition ?? quota.condition,
    granted: quota.granted,
  };
}

function quotaStep({ root, quotas, refusals }: Observed, ledger: Ledger): Step {
  const { seen, strays, conflict } = sortOut(root, quotas, "resourceQuotaName");
  if (conflict) return { writes: [], condition: conflict };

  const { allowed, condition } = shareOf(root, ledger, resourcesOf(seen?.spec?.hard));
  // A create has no version to fence it, so it allows nothing of a counted key.
  const counted = seen ? allowed : ledger.counted(new Map());
  // If the API server refuses some key of the request, the namespace must still not be left without a quota.
  const isBare = !seen && refusals.some(({ write }) => write.kind === ResourceQuota);
  const hard = isBare ? counted : new Map([...requestOf(root), ...counted]);
  const writes = ensure(root, quotaChild(root, hard, seen));
  // One under an old name goes once there is a new one, and before that rises.
  const first = seen
    ? strays.map((stray) => removeUnchanged(ResourceQuota, stray, whyReplaced(root, stray, "resourceQuotaName")))
    : strays.flatMap((stray) => markAsOriginal(ResourceQuota, stray));
  return { writes: [...first, ...writes], condition, granted: toList(counted) };
}

function limitStep({ root, limitRanges }: Observed): { writes: Write[]; condition?: PlannedCondition } {
  const { seen, strays, conflict } = sortOut(root, limitRanges, "limitRangeName");
  if (conflict) return { writes: [], condition: conflict };
  const first = seen
    ? strays.map((stray) => removeUnchanged(LimitRange, stray, whyReplaced(root, stray, "limitRangeName")))
    : strays.flatMap((stray) => markAsOriginal(LimitRange, stray));
  return { writes: [...first, ...ensure(root, limitRangeChild(root, seen))] };
}

function whyReplaced(root: Environment, { metadata }: Obj, field: NameField): string {
  const spec = specOf(root);
  return metadata.namespace === spec.namespace ? `spec.${field} is now ${spec[field]}` : movedTo(root);
}

/** The object under the child's name, a conflict if that one is foreign, and the Environment's own under other names. */
function sortOut<T extends Obj>(
  root: Environment,
  objects: T[],
  field: NameField,
): { seen?: T; strays: T[]; conflict?: PlannedCondition } {
  const name = specOf(root)[field];
  const seen = objects.find(({ metadata }) => metadata.namespace === root.spec.namespace && metadata.name === name);
  return {
    seen,
    strays: childrenAmong(root, objects, field).filter((each) => each !== seen),
    conflict: conflictWith(seen && !isOwnedBy(seen, root) ? [seen] : []),
  };
}
