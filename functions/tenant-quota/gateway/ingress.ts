import { randomInt } from "node:crypto";
import { defineRule, type Reader, util } from "lull";
import { Ingress, IngressClass, isOwnedBy, Namespace } from "lull/kinds";
import { MEMBERSHIP_LABELS, TENANT_LABEL } from "../labels.ts";
import { getNamespace } from "../reads.ts";
import { classLabel, isShared, specOf, TenantGateway } from "./api.ts";

export const CLASS_ANNOTATION = "kubernetes.io/ingress.class";
const GRPC = "nginx.org/grpc-services";

export function classOf({ metadata, spec }: Ingress): string | undefined {
  return spec?.ingressClassName ?? metadata.annotations?.[CLASS_ANNOTATION];
}

export function needsHttp2({ metadata }: Ingress): boolean {
  return metadata.annotations?.[GRPC] !== undefined;
}

export function hasHttp2({ spec }: TenantGateway): boolean {
  return ["1", "t", "T", "true", "True", "TRUE"].includes(spec.configMapData?.http2 ?? "");
}

export const ingressRule = defineRule({
  kind: Ingress,
  on: ["CREATE", "UPDATE"],
  failOpen: true,
  rbac: [
    { kind: TenantGateway, verbs: ["list"] },
    { kind: IngressClass, verbs: ["get"] },
    { kind: Namespace, verbs: ["get"] },
  ],
  async mutate(ingress, { read }) {
    const gateway = await gatewayOf(ingress, read);
    if (!gateway) return ingress;
    const { ingressClass, baseDomain } = specOf(gateway);
    const namespace = await getNamespace(read, ingress.metadata.namespace ?? "");
    // A stored Ingress of another tenant may gain no host, so giving it one would get every update refused.
    const isForeign = !isShared(gateway) && namespace?.metadata.labels?.[TENANT_LABEL] !== gateway.spec.tenant;
    if (isForeign && ingress.metadata.resourceVersion) return ingress;
    const membership = Object.entries(namespace?.metadata.labels ?? {}).filter(([key]) =>
      MEMBERSHIP_LABELS.includes(key),
    );
    const labels = { ...ingress.metadata.labels, ...Object.fromEntries(membership), ...classLabel(ingressClass) };
    const rules = ingress.spec?.rules?.map((rule) => ({ ...rule, host: rule.host || randomHost(baseDomain) }));
    return {
      ...ingress,
      metadata: { ...ingress.metadata, labels },
      spec: { ...ingress.spec, ...(rules && { rules }) },
    };
  },
  async validate({ object, old }, { read }) {
    const judged = (ingress: Ingress): unknown[] => [ingress.spec, classOf(ingress), needsHttp2(ingress)];
    if (!object || (old && util.sameJson(judged(object), judged(old)))) return { errors: [] };
    const gateway = await gatewayOf(object, read);
    return { errors: gateway ? validateIngress(object, gateway) : [] };
  },
});

export function validateIngress(ingress: Ingress, gateway: TenantGateway): string[] {
  const errors = (ingress.spec?.tls ?? []).flatMap(({ hosts }, i) =>
    hosts?.length ? [] : [`spec.tls[${i}].hosts: needs at least one host`],
  );
  if (needsHttp2(ingress) && !hasHttp2(gateway))
    errors.push(`metadata.annotations.${GRPC}: needs configMapData.http2 "true" on gateway ${gateway.metadata.name}`);
  return errors;
}

/** Finds an Ingress's gateway. If several name its class, the one that owns the IngressClass wins. */
async function gatewayOf(ingress: Ingress, read: Reader): Promise<TenantGateway | undefined> {
  const name = classOf(ingress);
  if (!name) return undefined;
  const gateways = await read.list(TenantGateway, {}, (each) =>
    specOf(each).ingressClass === name && hasNginx(each) ? each : undefined,
  );
  const ingressClass = gateways.length > 0 ? await read.get(IngressClass, { name }) : undefined;
  return ingressClass?.metadata.ownerReferences ? gateways.find((each) => isOwnedBy(ingressClass, each)) : gateways[0];
}

/** The status has a class for as long as nginx serves, which it still does during a switch to the Gateway API. */
function hasNginx(gateway: TenantGateway): boolean {
  return !specOf(gateway).gatewayClassName || gateway.status?.ingressClass !== undefined;
}

function randomHost(baseDomain: string): string {
  return baseDomain.replaceAll("*", () => String.fromCharCode(...Array.from({ length: 5 }, () => randomInt(97, 123))));
}
