import {
  type Context,
  Ingress,
  isRestored,
  keyOf,
  keyText,
  metadataOf,
  type Obj,
  type Reader,
  type RootAdmission,
} from "../../../shared/index.ts";
import { specToStore } from "../api.ts";
import { tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { getOnce } from "../watches.ts";
import { NO_TENANT, specOf, type TenantGateway } from "./api.ts";
import { SNIPPET_SWITCH } from "./children.ts";
import { classOf, hasHttp2, needsHttp2 } from "./ingress.ts";
import { unresolvedIn } from "./references.ts";

export const admission: RootAdmission<TenantGateway> = {
  rbac: [
    { kind: Tenant, verbs: ["get"] },
    { kind: Ingress, verbs: ["list"] },
  ],
  defaults: (root, isUpdate) => specToStore(root, specOf(root), ["type", "ingressClass"], isUpdate),
  async check(root, old, ctx) {
    // A backup comes back in any order, so a restored gateway may be ahead of its Tenant.
    const isEarly = !old && isRestored(root);
    return (await Promise.all([isEarly ? [] : checkTenant(root, ctx), checkGrpc(root, ctx.read)])).flat();
  },
  async warnings(root, ctx) {
    const isIgnored = (root.spec.configMapData?.[SNIPPET_SWITCH] ?? "false") !== "false";
    return [
      ...unresolvedIn(root, await tenantOf(root, ctx)),
      ...(isIgnored ? [`spec.configMapData.${SNIPPET_SWITCH} is ignored: it is always "false"`] : []),
    ];
  },
};

function tenantOf({ spec }: TenantGateway, ctx: Context): Promise<Obj | undefined> {
  return getOnce(ctx, metadataOf(Tenant), spec.tenant);
}

async function checkTenant(gateway: TenantGateway, ctx: Context): Promise<string[]> {
  const name = gateway.spec.tenant;
  const absence = name !== NO_TENANT && tenantAbsence(name, await tenantOf(gateway, ctx));
  return absence ? [`spec.tenant: ${absence}`] : [];
}

async function checkGrpc(gateway: TenantGateway, read: Reader): Promise<string[]> {
  if (hasHttp2(gateway)) return [];
  const { ingressClass } = specOf(gateway);
  const [first] = await read.list(Ingress, {}, (each) =>
    classOf(each) === ingressClass && needsHttp2(each) ? keyText(keyOf(each)) : undefined,
  );
  return first ? [`spec.configMapData.http2: must be "true", since ${first} serves gRPC`] : [];
}
