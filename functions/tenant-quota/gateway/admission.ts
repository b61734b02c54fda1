import { Ingress, keyOf, keyText, type Reader, type RootAdmission } from "../../../shared/index.ts";
import { specToStore } from "../api.ts";
import { getTenant } from "../reads.ts";
import { tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { NO_TENANT, specOf, type TenantGateway } from "./api.ts";
import { SNIPPET_SWITCH } from "./children.ts";
import { classOf, hasHttp2, needsHttp2 } from "./ingress.ts";

export const admission: RootAdmission<TenantGateway> = {
  rbac: [
    { kind: Tenant, verbs: ["get"] },
    { kind: Ingress, verbs: ["list"] },
  ],
  defaults: (root, isUpdate) => specToStore(root.spec, specOf(root), ["type", "ingressClass"], isUpdate),
  check: async (root, _, { read }) => (await Promise.all([checkTenant(root, read), checkGrpc(root, read)])).flat(),
  warnings: ({ spec }) =>
    (spec.configMapData?.[SNIPPET_SWITCH] ?? "false") === "false"
      ? []
      : [`spec.configMapData.${SNIPPET_SWITCH} is ignored: it is always "false"`],
};

async function checkTenant({ spec: { tenant: name } }: TenantGateway, read: Reader): Promise<string[]> {
  const absence = name !== NO_TENANT && tenantAbsence(name, await getTenant(read, name));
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
