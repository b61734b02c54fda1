import { controllerOf, type IngressClass, isOrphanWith, isOwnedBy, isRestored, type Obj } from "lull/kinds";
import { isOriginal } from "../copies.ts";
import { labelsOf, type TenantGateway } from "./api.ts";
import { controllerOfClass } from "./deployment.ts";
import type { Seen } from "./observe.ts";

export function ifOwned<T extends Obj>(child: T | undefined, root: TenantGateway): T | undefined {
  return child && isOwnedBy(child, root) ? child : undefined;
}

/** Says whether an object is the gateway's own, or has no owner and the gateway's labels, as after a restore. */
export function isChildOf(object: Obj, root: TenantGateway): boolean {
  return isOwnedBy(object, root) || isOrphanWith(object, labelsOf(root));
}

/** Says whether KubeGems' nginx operator made an object for this gateway. */
export function isFromOperator(object: Obj, root: TenantGateway): boolean {
  const owner = controllerOf(object);
  return owner?.kind === "NginxIngressController" && owner.name === root.metadata.name;
}

/** Says whether one of nginx's objects is the gateway's own, comes from its backup, or is from the nginx operator. */
export function isOurs(child: Obj, root: TenantGateway, { ingressClass, clusterBinding }: Seen): boolean {
  if (child === ingressClass && !controllerOf(child))
    return ingressClass.spec?.controller === controllerOfClass(child.metadata.name);
  // Labels alone would let a stranger's ServiceAccount be bound, so the gateway or its binding must vouch for them.
  const isVouchedFor = isRestored(root) || (clusterBinding !== undefined && isChildOf(clusterBinding, root));
  return isOwnedBy(child, root) || (isVouchedFor && isChildOf(child, root)) || isFromOperator(child, root);
}

/** An earlier lull wrote no annotation, but a class's controller contains the name that it was made under. */
export function wasMadeByLull(ingressClass: IngressClass): boolean {
  return isOriginal(ingressClass) ?? ingressClass.spec?.controller === controllerOfClass(ingressClass.metadata.name);
}
