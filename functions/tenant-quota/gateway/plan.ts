import {
  controllerOf,
  create,
  IngressClass,
  inLane,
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
import { CLASS_LABEL, GATEWAY_NAMESPACE, PLUGINS_LABEL, TENANT_LABEL } from "../marks.ts";
import { conflictWith, refusedWith, TENANT_NOT_FOUND, tenantAbsence } from "../status.ts";
import { Gateway, NO_TENANT, specOf } from "./api.ts";
import { childrenOf } from "./children.ts";
import { controllerOfClass } from "./deployment.ts";
import { gatewayFaults } from "./faults.ts";
import type { Observed } from "./observe.ts";

export function plan(observed: Observed): Plan<Gateway> {
  const { root, tenant, namespace, seen, formerClasses, images, refusals } = observed;
  const spec = specOf(root);
  const owned = <T extends Obj>(child: T | undefined): T | undefined =>
    child && isOwnedBy(child, root) ? child : undefined;
  const availableReplicas = owned(seen.deployment)?.status?.availableReplicas ?? 0;
  const ports = owned(seen.service)?.spec?.ports ?? [];
  const end = (condition: PlannedCondition, writes: Write[] = []): Plan<Gateway> => ({
    writes,
    status: { availableReplicas, ports, conditions: [refusedWith(refusals) ?? condition] },
  });

  const faults = gatewayFaults(root, images);
  if (faults.length > 0) return end(invalidSpec(faults));
  const labels = { [TENANT_LABEL]: spec.tenant, [CLASS_LABEL]: spec.ingressClass };
  const labelling = inLane("root", ensureLabels(Gateway, root, labels));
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
    ...formerClasses.map((each) => removeUnchanged(IngressClass, each, "spec.ingressClass has changed")),
  ];
  const message = `${availableReplicas} of ${spec.replicas} replicas are available`;
  return end(availableReplicas >= spec.replicas ? ready(message) : notReady("Progressing", message), writes);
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
