import {
  controllerOf,
  create,
  IngressClass,
  inSequence,
  invalidSpec,
  isOwnedBy,
  isTerminating,
  Namespace,
  notReady,
  type Obj,
  type Plan,
  type PlannedCondition,
  ready,
  removeUnchanged,
  type Write,
} from "../../../shared/index.ts";
import { ensure, ensureLabels, isOwnerless } from "../children.ts";
import { detach, isOriginal } from "../copies.ts";
import { CLASS_LABEL, GATEWAY_NAMESPACE, PLUGINS_LABEL, TENANT_LABEL } from "../labels.ts";
import {
  conflictWith,
  refusedWith,
  resolvedRefs,
  TENANT_NOT_FOUND,
  tenantAbsence,
  unresolvedTenant,
} from "../status.ts";
import { NO_TENANT, specOf, TenantGateway } from "./api.ts";
import { childrenOf } from "./children.ts";
import { controllerOfClass, replicasOf } from "./deployment.ts";
import { gatewayFaults } from "./faults.ts";
import type { Observed } from "./observe.ts";

export function plan(observed: Observed): Plan<TenantGateway> {
  const { root, tenant, namespace, seen, otherClasses, copies, images, refusals } = observed;
  const spec = specOf(root);
  const owned = <T extends Obj>(child: T | undefined): T | undefined =>
    child && isOwnedBy(child, root) ? child : undefined;
  const availableReplicas = owned(seen.deployment)?.status?.availableReplicas ?? 0;
  const ports = owned(seen.service)?.spec?.ports ?? [];
  // Each is recorded once a child has it, so that dropping a value that never took effect goes back to the one in use.
  const ingressClass = owned(seen.ingressClass) ? spec.ingressClass : root.status?.ingressClass;
  const type = owned(seen.service)?.spec?.type === spec.type ? spec.type : root.status?.type;
  const refs = resolvedRefs(spec.tenant === NO_TENANT ? [] : unresolvedTenant(spec.tenant, tenant));
  const formerClasses = otherClasses.filter(wasMadeByLull);
  const detaching = [
    ...copies.map(({ kind, object }) => detach(kind, object)),
    ...otherClasses.filter((each) => !formerClasses.includes(each)).map((copy) => detach(IngressClass, copy)),
  ];
  const end = (condition: PlannedCondition, writes: Write[] = []): Plan<TenantGateway> => ({
    writes: [...writes, ...detaching],
    status: { availableReplicas, ports, ingressClass, type, conditions: [refusedWith(refusals) ?? condition, refs] },
  });

  const faults = gatewayFaults(root, images);
  if (faults.length > 0) return end(invalidSpec(faults));
  const labels = { [TENANT_LABEL]: spec.tenant, [CLASS_LABEL]: spec.ingressClass };
  const labelling = inSequence("root", ensureLabels(TenantGateway, root, labels));
  const absence = spec.tenant === NO_TENANT ? undefined : tenantAbsence(spec.tenant, tenant);
  if (absence) return end(notReady(TENANT_NOT_FOUND, absence), labelling);
  if (namespace && isTerminating(namespace))
    return end(notReady("NamespaceTerminating", `Namespace ${GATEWAY_NAMESPACE} is being deleted`), labelling);

  const children = childrenOf(root, seen);
  // One foreign object stops all writes: a binding for somebody else's ServiceAccount would hand it every Secret.
  const conflict = conflictWith(children.flatMap(({ seen }) => (seen && !isOurs(seen, observed) ? seen : [])));
  if (conflict) return end(conflict, labelling);

  const writes = [
    ...labelling,
    ...ensureNamespace(namespace),
    ...children.flatMap((child) => ensure(root, child)),
    ...formerClasses.map((each) =>
      removeUnchanged(IngressClass, each, `spec.ingressClass is now ${spec.ingressClass}`),
    ),
  ];
  const replicas = replicasOf(root, seen.deployment);
  const message = `${availableReplicas} of ${replicas} replicas are available`;
  return end(availableReplicas >= replicas ? ready(message) : notReady("Progressing", message), writes);
}

/** An earlier lull wrote no annotation, but a class's controller contains the name that it was made under. */
function wasMadeByLull(ingressClass: IngressClass): boolean {
  return isOriginal(ingressClass) ?? ingressClass.spec?.controller === controllerOfClass(ingressClass.metadata.name);
}

/** Its own, or what KubeGems' nginx operator made for it. */
function isOurs(child: Obj, { root, seen: { ingressClass } }: Observed): boolean {
  if (child === ingressClass && isOwnerless(child))
    return ingressClass.spec?.controller === controllerOfClass(child.metadata.name);
  const owner = controllerOf(child);
  return isOwnedBy(child, root) || (owner?.kind === "NginxIngressController" && owner.name === root.metadata.name);
}

function ensureNamespace(seen: Obj | undefined): Write[] {
  const labels = { [PLUGINS_LABEL]: seen?.metadata.labels?.[PLUGINS_LABEL] ?? "gateway" };
  if (seen) return ensureLabels(Namespace, seen, labels);
  const { apiVersion, kind } = Namespace;
  return [create(Namespace, { apiVersion, kind, metadata: { name: GATEWAY_NAMESPACE, labels } })];
}
