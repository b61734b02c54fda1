import { defineRule, Ingress, keyOf, keyText, metadataOf, type Reader, sameJson } from "../../../shared/index.ts";
import { specToStore } from "../defaults.ts";
import { tenantAbsence } from "../status.ts";
import { Tenant } from "../tenant/api.ts";
import { GATEWAY_IMAGES, NO_TENANT, specOf, TenantGateway } from "./api.ts";
import { SNIPPET_SWITCH } from "./children.ts";
import { gatewayFaults } from "./faults.ts";
import { classOf, hasHttp2, needsHttp2 } from "./ingress.ts";

export const gatewayRule = defineRule({
  kind: TenantGateway,
  // Nothing refuses a deletion. But Knative cannot watch this kind, so admission is what tells of every change.
  on: ["CREATE", "UPDATE", "DELETE"],
  rights: [
    { kind: Tenant, verbs: ["get"] },
    { kind: Ingress, verbs: ["list"] },
  ],
  mutate: async (gateway) => ({
    ...gateway,
    spec: specToStore<TenantGateway["spec"]>(gateway, specOf(gateway), ["type", "ingressClass"]),
  }),
  async validate({ object, old }, read) {
    if (!object || (old && sameJson(specOf(object), specOf(old)))) return { faults: [] };
    const faults = gatewayFaults(object, read.setting(GATEWAY_IMAGES));
    if (faults.length > 0) return { faults };
    const isOverridden = (object.spec.configMapData?.[SNIPPET_SWITCH] ?? "false") !== "false";
    return {
      faults: (await Promise.all([tenantFaults(object, read), grpcFaults(object, read)])).flat(),
      warnings: isOverridden ? [`spec.configMapData.${SNIPPET_SWITCH} is ignored: it is always "false"`] : [],
    };
  },
});

async function tenantFaults({ spec: { tenant: name } }: TenantGateway, read: Reader): Promise<string[]> {
  const absence = name !== NO_TENANT && tenantAbsence(name, await read.get(metadataOf(Tenant), { name }));
  return absence ? [`spec.tenant: ${absence}`] : [];
}

async function grpcFaults(gateway: TenantGateway, read: Reader): Promise<string[]> {
  if (hasHttp2(gateway)) return [];
  const { ingressClass } = specOf(gateway);
  const [first] = await read.list(Ingress, {}, (each) =>
    classOf(each) === ingressClass && needsHttp2(each) ? keyText(keyOf(each)) : undefined,
  );
  return first ? [`spec.configMapData.http2: must be "true", since ${first} serves gRPC`] : [];
}
