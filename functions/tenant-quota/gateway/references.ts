import type { Reader } from "lull";
import { metadataOf, type Obj } from "lull/kinds";
import { missing } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { NO_TENANT, type TenantGateway } from "./api.ts";
import { Gateway, GatewayClass } from "./kinds.ts";

/** Gives a message if a gateway's tenant matches nothing. */
export function missingTenant({ spec }: TenantGateway, tenant: Obj | undefined): string[] {
  return spec.tenant === NO_TENANT ? [] : missing("spec.tenant", Tenant, spec.tenant, tenant);
}

/** Gives a message if the cluster has no Gateway API, or no GatewayClass of this name. */
export async function missingClass(name: string | undefined, read: Reader): Promise<string | undefined> {
  if (!name) return undefined;
  const [served, found] = await Promise.all([
    read.discover(Gateway.apiVersion, Gateway.kind),
    read.get(metadataOf(GatewayClass), { name }),
  ]);
  if (!served) return `spec.gatewayClassName: the cluster has no CRD for ${Gateway.apiVersion} ${Gateway.kind}`;
  return missing("spec.gatewayClassName", GatewayClass, name, found)[0];
}
