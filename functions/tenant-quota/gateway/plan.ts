import {
  conflictWith,
  controllerOf,
  create,
  IngressClass,
  inSequence,
  isOrphanWith,
  isOwnedBy,
  isRestored,
  isTerminating,
  Namespace,
  notReady,
  type Obj,
  type Plan,
  type PlanContext,
  type PlannedCondition,
  removeUnchanged,
  resolvedRefs,
  type Write,
} from "../../../shared/index.ts";
import { detach, isOriginal } from "../copies.ts";
import {
  CLASS_LABEL,
  ensureLabels,
  GATEWAY_NAMESPACE,
  GATEWAY_POD_SECURITY,
  PLUGINS_LABEL,
  TENANT_LABEL,
} from "../labels.ts";
import { TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { labelsOf, NO_TENANT, specOf, TenantGateway } from "./api.ts";
import { ensureChildren } from "./children.ts";
import { controllerOfClass } from "./deployment.ts";
import type { Observed } from "./observe.ts";
import { readinessOf, rolloutOf } from "./readiness.ts";
import { unresolvedIn } from "./references.ts";

export function plan(observed: Observed, { results }: PlanContext): Plan<TenantGateway> {
  const { root, tenant, namespace, seen, otherClasses } = observed;
  const spec = specOf(root);
  const labels = { [TENANT_LABEL]: spec.tenant, [CLASS_LABEL]: spec.ingressClass };
  const end = (condition: PlannedCondition, writes: Write[] = []): Plan<TenantGateway> =>
    planWith(observed, [condition], [...inSequence("root", ensureLabels(TenantGateway, root, labels)), ...writes]);

  const absence = spec.tenant === NO_TENANT ? undefined : tenantAbsence(spec.tenant, tenant);
  if (absence) return end(notReady(TENANT_NOT_FOUND, absence));
  if (namespace && isTerminating(namespace))
    return end(notReady("NamespaceTerminating", `Namespace ${GATEWAY_NAMESPACE} is being deleted`));
  // One foreign object stops all writes: a binding for somebody else's ServiceAccount would hand it every Secret.
  const conflict = conflictWith(Object.values({ ...seen }).filter((child) => child && !isOurs(child, observed)));
  if (conflict) return end(conflict);

  const reason = `spec.ingressClass is now ${spec.ingressClass}`;
  const removals = otherClasses.filter(wasMadeByLull).map((each) => removeUnchanged(IngressClass, each, reason));
  const deployment = ifOwned(seen.deployment, root);
  return {
    ...end(readinessOf(observed, deployment), [
      ...ensureNamespace(namespace),
      ...ensureChildren(root, seen),
      ...removals,
    ]),
    rollout: rolloutOf(observed, deployment, results),
    // A Pod that gets stuck changes nothing in its Deployment.
    polls: observed.unready !== undefined,
  };
}

export function planInvalid(observed: Observed): Plan<TenantGateway> {
  return planWith(observed, [], []);
}

/** Adds what every round does, even for an invalid spec: it detaches copies, and reports what the children show. */
function planWith(observed: Observed, conditions: PlannedCondition[], writes: Write[]): Plan<TenantGateway> {
  const { root, tenant, seen, otherClasses, copies } = observed;
  const spec = specOf(root);
  const service = ifOwned(seen.service, root)?.spec;
  return {
    writes: [
      ...writes,
      ...copies.map(({ kind, object }) => detach(kind, object)),
      ...otherClasses.filter((each) => !wasMadeByLull(each)).map((copy) => detach(IngressClass, copy)),
    ],
    status: {
      availableReplicas: ifOwned(seen.deployment, root)?.status?.availableReplicas ?? 0,
      ports: service?.ports ?? [],
      // Each is recorded once a child has it, so that dropping a value that never took effect restores the one in use.
      ingressClass: ifOwned(seen.ingressClass, root) ? spec.ingressClass : root.status?.ingressClass,
      type: service?.type === spec.type ? spec.type : root.status?.type,
      conditions: [...conditions, resolvedRefs(unresolvedIn(root, tenant))],
    },
  };
}

function ifOwned<T extends Obj>(child: T | undefined, root: TenantGateway): T | undefined {
  return child && isOwnedBy(child, root) ? child : undefined;
}

/** An earlier lull wrote no annotation, but a class's controller contains the name that it was made under. */
function wasMadeByLull(ingressClass: IngressClass): boolean {
  return isOriginal(ingressClass) ?? ingressClass.spec?.controller === controllerOfClass(ingressClass.metadata.name);
}

/** Says whether a child is the gateway's own, comes from its backup, or was made for it by KubeGems' nginx operator. */
function isOurs(child: Obj, { root, seen: { ingressClass, clusterBinding } }: Observed): boolean {
  if (child === ingressClass && !controllerOf(child))
    return ingressClass.spec?.controller === controllerOfClass(child.metadata.name);
  // Labels alone would let a stranger's ServiceAccount be bound, so the gateway or its binding must vouch for them.
  const isChild = (each: Obj): boolean => isOwnedBy(each, root) || isOrphanWith(each, labelsOf(root));
  const isVouchedFor = isRestored(root) || (clusterBinding !== undefined && isChild(clusterBinding));
  const owner = controllerOf(child);
  return (
    isOwnedBy(child, root) ||
    (isVouchedFor && isChild(child)) ||
    (owner?.kind === "NginxIngressController" && owner.name === root.metadata.name)
  );
}

function ensureNamespace(seen: Obj | undefined): Write[] {
  const labels = { [PLUGINS_LABEL]: seen?.metadata.labels?.[PLUGINS_LABEL] ?? "gateway" };
  if (seen) return inSequence(Namespace.kind, ensureLabels(Namespace, seen, labels));
  const { apiVersion, kind } = Namespace;
  const metadata = { name: GATEWAY_NAMESPACE, labels: { ...labels, ...GATEWAY_POD_SECURITY } };
  return [create(Namespace, { apiVersion, kind, metadata })];
}
