import type { Reader } from "lull";
import { Deployment, type Obj } from "lull/kinds";
import { soleChildName } from "../copies.ts";
import { GATEWAY_NAMESPACE } from "../labels.ts";
import { labelsOf, type TenantGateway, TYPES } from "./api.ts";
import { imageIn } from "./image.ts";
import type { Gateway } from "./kinds.ts";
import type { Seen } from "./observe.ts";
import { isChildOf, isFromOperator } from "./ownership.ts";

/** Puts the values that the children have into a status that lacks them, as after a restore or an upgrade. */
export function withValuesInUse(
  root: TenantGateway,
  classes: Obj[],
  { service, deployment }: Seen,
  gateway?: Gateway,
): TenantGateway {
  const { status } = root;
  const nginx = nginxOf(root, deployment);
  const type = service && isChildOf(service, root) ? TYPES.find((each) => each === service.spec?.type) : undefined;
  const gatewayClassName = gateway && isChildOf(gateway, root) ? gateway.spec.gatewayClassName : undefined;
  const inUse = {
    ingressClass: status?.ingressClass ?? soleChildName(root, classes, labelsOf(root)),
    type: status?.type ?? type,
    image: status?.image ?? imageIn(nginx),
    // Both run during a switch. A spec that asks for neither then keeps nginx.
    gatewayClassName: nginx ? undefined : (status?.gatewayClassName ?? gatewayClassName),
  };
  return { ...root, status: { ...status, ...inUse } };
}

export function getDeployment({ metadata: { name } }: TenantGateway, read: Reader): Promise<Deployment | undefined> {
  return read.get(Deployment, { namespace: GATEWAY_NAMESPACE, name });
}

/** Gives the Deployment that has the gateway's name, unless it is a stranger's. */
export function nginxOf(root: TenantGateway, seen: Deployment | undefined): Deployment | undefined {
  return seen && (isChildOf(seen, root) || isFromOperator(seen, root)) ? seen : undefined;
}
