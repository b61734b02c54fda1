import {
  conflictWith,
  inSequence,
  notReady,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  type Result,
  refusalsIn,
  removeUnchanged,
  resolvedRefs,
  runtime,
  type Write,
} from "lull";
import { type Kind, LimitRange, type Obj, ResourceQuota, sameKind } from "lull/kinds";
import { Ledger, requestOf } from "../budget/ledger.ts";
import { markAsOriginal } from "../copies.ts";
import type { Holds } from "../holds.ts";
import { ensureLabels } from "../labels.ts";
import { type Resources, resourcesOf, toList } from "../resources.ts";
import { TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import type { Tenant } from "../tenant/api.ts";
import { Environment, labelsOf, specOf } from "./api.ts";
import { childrenAmong, detachCopies, type NameField } from "./children.ts";
import { claim, disown, isMarkedBy, reclaim } from "./claim.ts";
import { inheritedWrites } from "./inherited.ts";
import { ensureLimitRange } from "./limits.ts";
import type { Observed } from "./observe.ts";
import { namespaceObstacle, PLUGINS_LABELLED, warnOfPluginsLabel } from "./obstacles.ts";
import { pullSecretWrites } from "./pull-secrets.ts";
import { AWAITING_GRANT, awaitSuccessor, ensureQuota, reportUse, shareOf } from "./quota.ts";
import { unresolvedIn } from "./references.ts";
import { movedTo, reasonToKeep, release } from "./release.ts";
import { AWAITS_ISOLATION, awaitClaimant, awaitPolicy } from "./restore.ts";
import { heldCondition, type Kept, keptFromKubeGems, withHeldKeys } from "./takeover.ts";
import { warnOfSpec } from "./validate.ts";

interface EnvironmentStep {
  writes: Write[];
  condition?: PlannedCondition;
  granted?: Record<string, string>;
  /** Is set by a step that has looked at the children. Otherwise the stored holds stand. */
  holds?: Holds;
}

export function plan(observed: Observed, { results, now }: PlanContext): Plan<Environment> {
  const { root } = observed;
  const step = tenantStep(observed, results);
  const labelling = inSequence("root", ensureLabels(Environment, root, labelsOf(root)));
  return planWith(observed, { ...step, writes: [...labelling, ...step.writes] }, now);
}

export function planInvalid(observed: Observed, { now }: PlanContext): Plan<Environment> {
  return planWith(observed, { writes: [] }, now);
}

/** Adds what every round does, even for an invalid spec: it takes over a former claim, and detaches copies. */
function planWith(observed: Observed, next: EnvironmentStep, now: Date): Plan<Environment> {
  const { root, tenant, budget, namespace, claimed, quotas, limitRanges, outdated } = observed;
  if (outdated) return { writes: [], more: true };

  const takeover = takeoverStep(observed);
  const { writes, condition, granted, holds } = takeover ?? next;
  const inherited = takeover ? [] : inheritedWrites(observed, writes);
  const home = claimed.find((each) => each === namespace) ?? claimed[0];
  const label = home && warnOfPluginsLabel(home);
  const { used, wakeAt } = reportUse(root, quotas, granted ?? root.status?.granted, now);
  // The self-service policy judges a delete by the status, so that must name the namespace before anyone is let in.
  const statusFirst = home?.metadata.name !== root.status?.namespace && inherited.some(runtime.isCreate);
  const isEarly = statusFirst && condition?.status === "True";
  const ready = isEarly ? notReady("Claiming", "Giving the tenant's people access") : condition;
  const status = {
    namespace: home?.metadata.name,
    deletable: observed.bindings && home && !reasonToKeep(observed, home),
    tenantHash: observed.tenantHash,
    granted: granted ?? root.status?.granted,
    used,
    held: holds ? holds.record : root.status?.held,
    resourceQuotaName: nameInUse(root, quotas, "resourceQuotaName"),
    limitRangeName: nameInUse(root, limitRanges, "limitRangeName"),
    conditions: [ready ?? [], resolvedRefs(unresolvedIn(root, tenant, budget)), label ?? [], warnOfSpec(root)].flat(),
  };
  return {
    writes: [...writes, ...inherited, ...detachCopies(observed)],
    status,
    statusFirst,
    events: label && [{ type: "Warning", reason: PLUGINS_LABELLED, message: label.message ?? "" }],
    wakeAt,
    polls: condition === AWAITS_ISOLATION,
  };
}

/**
 * This comes before any other step. Under KubeGems' claim, deleting the Environment would delete the namespace. A claim
 * from a backup can be recognised only until the runtime replaces the Environment's former uid.
 */
function takeoverStep({ root, claimed }: Observed): EnvironmentStep | undefined {
  const steps = [
    { writes: claimed.flatMap(disown), condition: notReady("Claiming", "Taking over from KubeGems") },
    {
      writes: claimed.flatMap((each) => reclaim(root, each)),
      condition: notReady("Claiming", "Taking back its namespace"),
    },
  ];
  return steps.find(({ writes }) => writes.length > 0);
}

/** Gives the wanted name once a child has it, and until then the one that was recorded. */
function nameInUse(root: Environment, objects: Obj[], field: NameField): string | undefined {
  const name = specOf(root)[field];
  return childrenAmong(root, objects, field).some(({ metadata }) => metadata.name === name)
    ? name
    : root.status?.[field];
}

function tenantStep(observed: Observed, results: Result[]): EnvironmentStep {
  const { root, tenant, budget } = observed;
  const absence = tenantAbsence(root.spec.tenant, tenant);
  if (absence || !tenant || !budget) {
    const message = absence ?? `TenantResourceQuota ${root.spec.tenant} does not exist`;
    return { writes: [], condition: notReady(TENANT_NOT_FOUND, message) };
  }
  const obstacle = namespaceObstacle(observed) ?? awaitClaimant(observed);
  return obstacle ? { writes: [], condition: obstacle } : moveIn(observed, tenant, new Ledger(budget), results);
}

function moveIn(observed: Observed, tenant: Tenant, ledger: Ledger, results: Result[]): EnvironmentStep {
  const { root, namespace, claimed, accounts } = observed;
  const claiming = [
    ...claimed.filter((each) => each !== namespace).flatMap((each) => release(observed, each, movedTo(root))),
    ...claim(root, tenant, namespace),
  ];
  const kept = keptFromKubeGems(observed, ledger);
  const [quota, limits] = [quotaStep(observed, ledger, kept, results), limitStep(observed, kept)];
  // A namespace that is yet to be made holds nothing foreign, so its children can follow in the same round.
  if (!namespace && claimed.length === 0)
    return { writes: [...claiming, ...quota.writes, ...limits.writes], condition: quota.condition };
  // Once the claim stands, a fight over the namespace's labels holds up no child.
  const hasMovedIn = namespace && isMarkedBy(namespace, root) && claimed.length === 1;
  if (claiming.length > 0 && !hasMovedIn)
    return { writes: claiming, condition: notReady("Claiming", `Claiming namespace ${root.spec.namespace}`) };
  const isGranted = quota.condition?.status === "True";
  // A wait for a grant ends by itself. Any other trouble with the quota is reported ahead of a hold.
  const held = isGranted || quota.condition?.reason === AWAITING_GRANT ? heldCondition(kept) : undefined;
  const unheld = accounts.filter(({ metadata }) => !kept.accounts.includes(metadata.name));
  return {
    writes: [
      ...inSequence("namespace", claiming),
      ...quota.writes,
      ...inSequence("limits", limits.writes),
      ...pullSecretWrites(root, unheld),
    ],
    condition: limits.condition ?? (isGranted ? awaitPolicy(observed) : undefined) ?? held ?? quota.condition,
    holds: kept.holds,
    granted: quota.granted,
  };
}

function quotaStep({ root, quotas }: Observed, ledger: Ledger, kept: Kept, results: Result[]): EnvironmentStep {
  const waiting = awaitSuccessor(root, quotas);
  if (waiting) return { writes: [], condition: waiting };
  return childStep(root, ResourceQuota, quotas, "resourceQuotaName", (seen) => {
    const enforced = resourcesOf(seen?.spec?.hard);
    const { allowed, condition } = shareOf(root, ledger, enforced);
    // A new ResourceQuota allows nothing of a counted key, since no resourceVersion can stop a stale create.
    const counted = seen ? allowed : ledger.counted(new Map());
    const refusals = refusalsIn(results).filter(({ write }) => sameKind(write.kind, ResourceQuota));
    // If the API server refuses some key of the request, the namespace still gets a quota with the counted keys.
    const wasRefused = refusals.some(({ fight }) => !fight);
    const hard = !seen && wasRefused ? counted : new Map([...requestOf(root), ...counted]);
    const inForce = refusals.length > 0 ? ledger.counted(enforced) : counted;
    const keeping = (resources: Resources): Resources => withHeldKeys(resources, enforced, kept.quotaKeys);
    const granted = toList(new Map([...keeping(inForce)].filter(([key]) => ledger.hard.has(key))));
    return { writes: ensureQuota(root, keeping(hard), seen, kept), condition, granted };
  });
}

function limitStep({ root, limitRanges }: Observed, kept: Kept): EnvironmentStep {
  return childStep(root, LimitRange, limitRanges, "limitRangeName", (seen) => ({
    writes: ensureLimitRange(root, seen, kept.limitRange),
  }));
}

/** Plans one child with `stepFor`, unless a foreign object has its name, and deletes the children that it replaces. */
function childStep<T extends Obj>(
  root: Environment,
  kind: Kind<T>,
  objects: T[],
  field: NameField,
  stepFor: (seen: T | undefined) => EnvironmentStep,
): EnvironmentStep {
  const { namespace, [field]: name } = specOf(root);
  const seen = objects.find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
  const children = childrenAmong(root, objects, field);
  if (seen && !children.includes(seen)) return { writes: [], condition: conflictWith([seen]) };

  // A former child is deleted once the new one exists, and before the new one's quota rises.
  const first = children.flatMap((child) => {
    if (!seen) return markAsOriginal(kind, child);
    const reason = child.metadata.namespace === namespace ? `spec.${field} is now ${name}` : movedTo(root);
    return child === seen ? [] : removeUnchanged(kind, child, reason);
  });
  const step = stepFor(seen);
  return { ...step, writes: [...first, ...step.writes] };
}
